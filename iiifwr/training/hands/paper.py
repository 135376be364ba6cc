"""Triplet training of ResNet20, of NetVLAD, or of both together."""

from collections.abc import Callable, Sequence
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
_TRAINED = "trained.safetensors"
"""Kept until the whitening is fitted, which can take as long as the training."""
_RATE, _FINE_RATE = 3e-3, 3e-4
_BATCH = {"cuda": (16, 64), "cpu": (8, 32)}
"""Writers, and patches of each."""
_KEPT_FEATURES = 200
"""For each line, of an extractor that is not trained."""


def train_resnet20(
    lines: Sequence[Cutting], writers: Sequence[str], out: Path, plan: Plan, *, netvlad: bool, start: Path | None
) -> Progress:
    """Write the network and its encoder into `out`. `start` is a model folder to fine-tune."""
    device = plan.torch_device()
    torch.manual_seed(plan.seed)
    network = ResNet20().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if start:
        network.load_state_dict(load_file(model_file(start, WEIGHTS)))
    layer = _netvlad(TorchExtractor(network), lines, plan) if netvlad else None
    progress = _fit(network, layer, Patches(lines, device), writers, out, plan, _FINE_RATE if start else _RATE)

    _save(network.state_dict(), out / WEIGHTS)
    network.export(out / "resnet20.onnx")
    if layer:
        _write_netvlad(layer, TorchExtractor(network), lines, out, plan.seed)
    else:
        fit_vlad(TorchExtractor(network), lines, out, plan.seed)
    (out / _TRAINED).unlink()
    return progress


def train_netvlad(
    extractor: Extractor, lines: Sequence[Cutting], writers: Sequence[str], out: Path, plan: Plan
) -> Progress:
    """Write a NetVLAD encoder for an extractor that stays as it is."""
    features = torch.from_numpy(sample_features(extractor, lines, _KEPT_FEATURES, plan.seed)).to(plan.torch_device())

    def draw(chosen: Tensor) -> Tensor:
        return features[chosen, torch.randint_like(chosen, _KEPT_FEATURES)]

    layer = _netvlad(extractor, lines, plan)
    progress = _fit(nn.Identity(), layer, draw, writers, out, plan, _FINE_RATE)
    _write_netvlad(layer, extractor, lines, out, plan.seed)
    (out / _TRAINED).unlink()
    return progress


def _netvlad(extractor: Extractor, lines: Sequence[Cutting], plan: Plan) -> NetVlad:
    return NetVlad(torch.from_numpy(fit_centres(extractor, lines, plan.seed))).to(plan.torch_device())


def _fit(
    network: nn.Module,
    layer: NetVlad | None,
    draw: Callable[[Tensor], Tensor],
    writers: Sequence[str],
    out: Path,
    plan: Plan,
    rate: float,
) -> Progress:
    device = plan.torch_device()
    batches = Batches(writers, device)

    def loss_of(_: Progress) -> Tensor:
        lines, labels = batches(*_BATCH[device.type])
        vectors = network(draw(lines))
        return triplet_loss(functional.normalize(layer(vectors[:, None])) if layer else vectors, labels, lines)

    model = nn.ModuleList([network, layer or nn.Identity()])
    if (out / _TRAINED).is_file():
        state = load_file(out / _TRAINED)
        steps = int(state.pop("steps"))
        model.load_state_dict(state)
        return Progress(steps, done=1)
    optimiser = torch.optim.Adam(model.parameters(), rate, fused=True)
    progress = train(model, [optimiser], loss_of, plan, out / "checkpoint.pt")
    _save(model.state_dict() | {"steps": torch.tensor(progress.step)}, out / _TRAINED)
    return progress


def _save(state: dict[str, Tensor], path: Path) -> None:
    save_file({name: values.cpu().contiguous() for name, values in state.items()}, path)


def _write_netvlad(layer: NetVlad, extractor: Extractor, lines: Sequence[Cutting], out: Path, seed: int) -> None:
    layer.cpu().requires_grad_(False)

    def pool(vectors: Array) -> Array:
        sums: Tensor = layer(torch.from_numpy(vectors))
        return sums.numpy()

    write_encoder(out / "netvlad.safetensors", layer.for_encoder(), pool, extractor, lines, seed)
