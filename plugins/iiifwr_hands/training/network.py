"""The default extractor's network: two stages of ResNet18, and NetVLAD's soft assignments."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from iiifwr.plugin.training import has_fast_16_bits

PERIOD = 15
"""The script size that the network works at."""
CELL = 8
CLUSTERS = 64
FEATURE_SIZE = 64
TRUNK_WIDTH = 128
FULL_CELL = 1 / 12
"""The share of ink from which a cell has its full weight."""


class ConvNetwork(nn.Module):
    """Takes ink from 0 to 1, shaped batch × 1 × height × width, with sides that are a multiple of `CELL`."""

    def __init__(self, *, imagenet: bool = False) -> None:
        super().__init__()
        resnet = timm.create_model("resnet18.a1_in1k", in_chans=1, pretrained=imagenet)
        # ResNet's 7 × 7 filter, folded onto blocks of 2 × 2 pixels: the same result, and far faster in integers.
        stem = nn.Conv2d(4, 64, 4, bias=False)
        stem.weight.data = functional.pixel_unshuffle(functional.pad(resnet.conv1.weight.data, (1, 0, 1, 0)), 2)
        self.trunk = nn.Sequential(stem, resnet.bn1, resnet.act1, resnet.maxpool, resnet.layer1, resnet.layer2)
        self.describe = nn.Linear(TRUNK_WIDTH, FEATURE_SIZE)
        self.assign = nn.Linear(TRUNK_WIDTH, CLUSTERS + 1)  # the last cluster takes what is not handwriting
        self.centres = nn.Parameter(0.02 * torch.randn(CLUSTERS, FEATURE_SIZE))

    def cells(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        """The trunk's output and the weight of each cell, row by row; the weight is zero away from ink."""
        blocks = functional.pixel_unshuffle(functional.pad(ink * 3, (4, 2, 4, 2)), 2)
        gate = (functional.avg_pool2d(ink, CELL) / FULL_CELL).clamp(max=1)
        return self.trunk(blocks).permute(0, 2, 3, 1).flatten(1, 2), gate.flatten(1)

    def features(self, cells: Tensor, gate: Tensor) -> tuple[Tensor, Tensor]:
        """Each cell's unit feature, and its weight in each cluster."""
        assignments = self.assign(cells).float().softmax(-1)[..., :-1] * gate[..., None]
        return functional.normalize(self.describe(cells).float(), dim=-1), assignments

    def forward(self, ink: Tensor) -> Tensor:
        """The summed residuals of each image."""
        with torch.autocast(ink.device.type, torch.bfloat16, enabled=self.training and has_fast_16_bits(ink.device)):
            vectors, assignments = self.features(*self.cells(ink))
        return (assignments.mT @ vectors - assignments.sum(1)[..., None] * self.centres).flatten(1)
