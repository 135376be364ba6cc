"""Triplet training of ResNet20, of NetVLAD, or of both together."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from iiifwr.corpus.writers.cuttings import Cutting
from iiifwr.plugin.hands import Extractor, model_file
from iiifwr.training.hands.paper_network import NetVlad, ResNet20, TorchExtractor
from iiifwr.training.hands.paper_patches import Patches
from iiifwr.training.hands.paper_triplets import Batches, triplet_loss
from iiifwr.training.hands.vocabulary import Array, fit_centres, fit_vlad, sample_features, write_encoder
from iiifwr.training.loop import Plan, Progress, train

WEIGHTS = "resnet20.safetensors"
_RATE, _FINE_RATE = 1e-2, 5e-4
_BATCH = {"cuda": (16, 64), "cpu": (8, 32)}
"""Writers, and patches of each."""
_JOINT_SHARE = 0.15
"""Of a training from scratch. NetVLAD joins for the last part: on untrained features most of its clusters die."""
_KEPT_FEATURES = 200
"""For each line, of an extractor that is not trained."""
_ALONE, _JOINT = "stage-alone", "stage-joint"


def train_resnet20(
    lines: Sequence[Cutting], writers: Sequence[str], out: Path, plan: Plan, *, netvlad: bool, start: Path | None
) -> Progress:
    """Write the network and its encoder into `out`. `start` is a model folder to fine-tune."""
    device = plan.torch_device()
    torch.manual_seed(plan.seed)
    network = ResNet20().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if start:
        network.load_state_dict(load_file(model_file(start, WEIGHTS)))
    patches, steps = Patches(lines, device), 0
    joint = 0 if not netvlad else 1 if start else _JOINT_SHARE

    if joint < 1:
        rate = _FINE_RATE if start else _RATE
        steps += _fit(network, None, patches, writers, _part(plan, 1 - joint), rate, out / _ALONE)
    if netvlad:
        layer = _netvlad(TorchExtractor(network), lines, plan)
        steps += _fit(network, layer, patches, writers, _part(plan, joint), _FINE_RATE, out / _JOINT)
        _write_netvlad(layer, TorchExtractor(network), lines, out, plan.seed)
    else:
        fit_vlad(TorchExtractor(network), lines, out, plan.seed)
    _save(network.state_dict(), out / WEIGHTS)
    network.export(out / "resnet20.onnx")
    return _finished(out, steps)


def train_netvlad(
    extractor: Extractor, lines: Sequence[Cutting], writers: Sequence[str], out: Path, plan: Plan
) -> Progress:
    """Write a NetVLAD encoder for an extractor that stays as it is."""
    features = torch.from_numpy(sample_features(extractor, lines, _KEPT_FEATURES, plan.seed)).to(plan.torch_device())

    def draw(chosen: Tensor, _: Tensor) -> Tensor:
        return features[chosen, torch.randint_like(chosen, _KEPT_FEATURES)]

    layer = _netvlad(extractor, lines, plan)
    steps = _fit(nn.Identity(), layer, draw, writers, plan, _FINE_RATE, out / _JOINT)
    _write_netvlad(layer, extractor, lines, out, plan.seed)
    return _finished(out, steps)


def _netvlad(extractor: Extractor, lines: Sequence[Cutting], plan: Plan) -> NetVlad:
    return NetVlad(torch.from_numpy(fit_centres(extractor, lines, plan.seed))).to(plan.torch_device())


def _part(plan: Plan, share: float) -> Plan:
    steps = plan.steps and max(1, round(plan.steps * share))
    return replace(plan, steps=steps, seconds=plan.seconds and plan.seconds * share)


def _fit(
    network: nn.Module,
    layer: NetVlad | None,
    draw: Callable[[Tensor, Tensor], Tensor],
    writers: Sequence[str],
    plan: Plan,
    rate: float,
    stage: Path,
) -> int:
    """One stage of training, and its steps. Its result is kept, so that an interruption later does not repeat it."""
    device = plan.torch_device()
    batches = Batches(writers, device)

    def loss_of(_: Progress) -> Tensor:
        lines, labels = batches(*_BATCH[device.type])
        vectors = network(draw(lines, labels))
        return triplet_loss(functional.normalize(layer(vectors[:, None])) if layer else vectors, labels, lines)

    model, result = nn.ModuleList([network, layer or nn.Identity()]), stage.with_suffix(".safetensors")
    if not result.is_file():
        optimiser = torch.optim.Adam(model.parameters(), rate, fused=True)
        progress = train(model, [optimiser], loss_of, plan, stage.with_suffix(".pt"))
        _save(model.state_dict() | {"steps": torch.tensor(progress.step)}, result)
    state = load_file(result)
    steps = int(state.pop("steps"))
    model.load_state_dict(state)
    return steps


def _finished(out: Path, steps: int) -> Progress:
    for stage in (_ALONE, _JOINT):
        (out / stage).with_suffix(".safetensors").unlink(missing_ok=True)
    return Progress(steps, done=1)


def _save(state: dict[str, Tensor], path: Path) -> None:
    save_file({name: values.cpu().contiguous() for name, values in state.items()}, path)


def _write_netvlad(layer: NetVlad, extractor: Extractor, lines: Sequence[Cutting], out: Path, seed: int) -> None:
    layer.cpu().requires_grad_(False)

    def pool(vectors: Array) -> Array:
        sums: Tensor = layer(torch.from_numpy(vectors))
        return sums.numpy()

    write_encoder(out / "netvlad.safetensors", layer.for_encoder(), pool, extractor, lines, seed)
