"""Training ResNet20, alone or together with NetVLAD."""

from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn import functional

from iiifwr.plugin import model_file
from iiifwr.plugin.training import HandTraining, Plan
from iiifwr_hands.training.netvlad import new_layer, write_layer
from iiifwr_hands.training.stages import FINE_RATE, fit_stage, neighbour_loss
from iiifwr_paper.training.network import ResNet20Network, TorchExtractor
from iiifwr_paper.training.patches import TWICE_EVERY, Patches
from iiifwr_paper.training.vlad import write_vlad

WEIGHTS = "resnet20.safetensors"
_RATE = 1e-2
_EXAMPLES = 1024
_JOINT_SHARE = 0.1
"""Of a training from scratch. NetVLAD joins for the last part: on untrained features most of its clusters die."""
_SHAPE_WEIGHT, _SHAPE_TEMPERATURE = 0.5, 0.1


def patch_loss(vectors: Tensor, writers: Tensor, lines: Tensor) -> Tensor:
    """A patch should lie near its writer's others, and one that was cut twice nearest to itself.

    With the first aim alone, features come to guess the writer and forget the shape, and a whole line says little more
    than a few patches do.
    """
    first, second = vectors[: len(lines)], vectors[len(lines) :]
    places = torch.arange(0, len(first), TWICE_EVERY, device=vectors.device)
    shape_loss = functional.cross_entropy(second @ first.T / _SHAPE_TEMPERATURE, places)
    return neighbour_loss(first, writers, lines) + _SHAPE_WEIGHT * shape_loss


def train_resnet20(training: HandTraining) -> Path:
    """The paper's two encoders are fitted here too, while the network is on the GPU, if there is one."""
    (lines, writers), out, plan, start = training.lines(), training.folder, training.plan, training.start
    device = plan.torch_device()
    torch.manual_seed(plan.seed)
    network = ResNet20Network().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if start:
        network.load_state_dict(load_file(model_file(start, WEIGHTS)))
    patches, steps = Patches(lines, device), 0
    joint = 0 if training.encoder != "netvlad" else 1 if start else _JOINT_SHARE

    if joint < 1:
        rate = FINE_RATE if start else _RATE
        steps += fit_stage(
            network, None, patches, writers, _part(plan, 1 - joint), rate, out / "stage-alone", patch_loss
        )
    layer = new_layer(TorchExtractor(network), lines, plan) if joint else None
    if layer:
        steps += fit_stage(
            network, layer, patches, writers, _part(plan, joint), FINE_RATE, out / "stage-joint", patch_loss
        )
    (out / WEIGHTS).write_bytes(save({name: part.cpu().contiguous() for name, part in network.state_dict().items()}))
    torch.manual_seed(plan.seed)
    some = torch.arange(_EXAMPLES, device=device)
    network.export(out / "resnet20.onnx", patches(torch.randint_like(some, len(lines)), some))

    extractor = TorchExtractor(network) if device.type == "cuda" else training.load_extractor()
    if layer:
        write_layer(layer, extractor, lines, out, plan.seed)
    elif training.encoder == "vlad":
        write_vlad(extractor, training)
    training.facts.update(steps=steps, device=device.type)
    return out


def _part(plan: Plan, share: float) -> Plan:
    steps = plan.steps and max(1, round(plan.steps * share))
    return replace(plan, steps=steps, seconds=plan.seconds and plan.seconds * share)
