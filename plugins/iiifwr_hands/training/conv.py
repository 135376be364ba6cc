"""Training the default system, `conv-netvlad`: CosFace on short crops, then a whitening on longer ones."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from iiifwr.plugin import IiifwrError, model_file, numbered_ink
from iiifwr.plugin.training import HandTraining, Muon, Plan, TrainingProgress, WriterPage, train
from iiifwr_hands.training.crops import REFLECTIONS, SHAPES, Crops
from iiifwr_hands.training.export import write_model
from iiifwr_hands.training.network import CLUSTERS, FEATURE_SIZE, ConvNetwork
from iiifwr_hands.training.whitening import VECTOR_SIZE, fit_whitening

WORDS, LINE = (64, 224), (80, 640)
"""The height and width of crops for training, and for the whitening."""
FULL_PACE, GENTLE_PACE = (128, 3e-3), (24, 3e-4)
"""The crops of a step, and the learning rate. The few steps in which a CPU adapts a network would spoil it at full."""
CLASS_RATE = 1e-2
MARGIN, SHARPNESS = 0.2, 30
PLAIN_SHARE = 0.3
WHITENING_CROPS = 10_000
CALIBRATION_CROPS = 32


class CosFace(nn.Module):
    """The loss: a crop's vector must be nearer to its own class than to any other, by a margin.

    A class is a writer in one style, and is drawn too seldom to keep up with the network. So its vector is the sum of
    three parts: its own, one that it shares with the writer's other slants and stretches, and one for the style.
    """

    def __init__(self, writers: int) -> None:
        super().__init__()
        self.project = nn.Linear(CLUSTERS * FEATURE_SIZE, VECTOR_SIZE, bias=False)
        self.normalise = nn.BatchNorm1d(VECTOR_SIZE, affine=False)
        styles = len(REFLECTIONS), len(SHAPES)
        shapes = (writers, *styles), (writers, len(REFLECTIONS), 1), styles
        self.parts = nn.ParameterList(0.02 * torch.randn(*shape, VECTOR_SIZE) for shape in shapes)

    def forward(self, sums: Tensor, labels: Tensor, margin: float) -> Tensor:
        sums = functional.normalize(sums) * sums.shape[1] ** 0.5
        rooted = functional.normalize(sums / (sums.abs() + 0.05).sqrt())  # a square root with a finite slope at zero
        vectors = self.normalise(self.project(functional.dropout(rooted, 0.1)))
        own, writer, style = self.parts
        classes = (own + writer + style).flatten(0, -2)
        cosines = functional.normalize(vectors) @ classes.T / classes.norm(dim=1)
        cosines = cosines.scatter_add(1, labels[:, None], torch.full_like(cosines[:, :1], -margin))
        return functional.cross_entropy(SHARPNESS * cosines, labels)


def train_conv(training: HandTraining) -> Path:
    """The network learns through NetVLAD, so for another encoder the packaged one stays as it is."""
    if training.encoder == "netvlad" or training.start is None:
        progress = fit_model(training.pages, training.folder, training.plan, training.start)
        training.facts.update(steps=progress.step, device=training.plan.torch_device().type)
    return training.folder


def fit_model(pages: Sequence[WriterPage], out: Path, plan: Plan, start: Path | None = None) -> TrainingProgress:
    """Write a model folder. Training goes on from the model in `start`, or else from ImageNet's weights."""
    device = plan.torch_device()
    crops = crops_of(pages, device)
    torch.manual_seed(plan.seed)
    network = ConvNetwork(imagenet=start is None)
    if start:
        network.load_state_dict(load_file(model_file(start, "conv.safetensors")))
    batch, rate = GENTLE_PACE if start and device.type == "cpu" else FULL_PACE
    progress = fit_network(network, crops, plan, batch, rate, out / "conv.checkpoint")
    # A short training gets a short whitening.
    count = min(WHITENING_CROPS, progress.step * batch)
    mean, axes = fit_whitening(*sample_sums(network, crops, count, batch))
    write_model(network, mean, axes, crops.draw(CALIBRATION_CROPS, *LINE)[0], out)
    return progress


def crops_of(pages: Sequence[WriterPage], device: torch.device) -> Crops:
    with ThreadPoolExecutor(4) as pool:
        inks = {n: ink for n, ink in enumerate(pool.map(_ink_of, pages)) if ink is not None}
    writers = [pages[n].writer for n in inks]
    if len(set(writers)) < 2:
        raise IiifwrError("Training needs pages with ink by at least two writers. Check the images and their labels.")
    return Crops(list(inks.values()), writers, device)


def _ink_of(page: WriterPage) -> NDArray[np.uint8] | None:
    scan = page.load()
    found = numbered_ink(scan.image, scan.lines, is_ink=scan.is_ink)
    return found[0] if found and found[0].any() else None


def fit_network(
    network: ConvNetwork, crops: Crops, plan: Plan, batch: int, rate: float, checkpoint: Path
) -> TrainingProgress:
    device = plan.torch_device()
    loss = CosFace(crops.writers)
    both = nn.ModuleList([network, loss]).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    matrices = {weight: None for weight in [*network.trunk[1:].parameters(), loss.project.weight] if weight.ndim > 1}
    others = [weight for weight in network.parameters() if weight not in matrices]
    groups: list[dict[str, object]] = [{"params": others}, {"params": list(loss.parts), "lr": CLASS_RATE}]
    optimisers = [
        Muon(list(matrices), rate, weight_decay=0.1),
        torch.optim.AdamW(groups, rate, weight_decay=0.05, fused=True),
    ]

    def loss_of(progress: TrainingProgress) -> Tensor:
        ink, labels = crops.draw(batch, *WORDS, PLAIN_SHARE)
        value: Tensor = loss(network(ink), labels, MARGIN * min(4 * progress.done, 1))
        return value

    return train(both, optimisers, loss_of, plan, checkpoint)


@torch.no_grad()
def sample_sums(network: ConvNetwork, crops: Crops, count: int, batch: int) -> tuple[Tensor, Tensor]:
    """The sums and classes of about `count` crops of a line, in the writers' own styles."""
    drawn = (crops.draw(batch, *LINE) for _ in range(0, count, batch))
    sums, labels = zip(*((network(ink), label) for ink, label in drawn), strict=True)
    return torch.cat(sums), torch.cat(labels)
