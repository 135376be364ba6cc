"""The networks: an ImageNet trunk and a feature pyramid, from which each cell's outputs are read."""

from pathlib import Path
from typing import NamedTuple

import timm
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from iiifwr.plugin import IiifwrError
from iiifwr_heatmap.outputs import CELL, COARSE, LOOKS, WAYS

WIDTH = 64
MEAN, SPREAD = 150, 64
STRIDES_8_UP = {"mobilenetv4_conv_small": (2, 3, 4), "resnet18": (2, 3)}
"""For each trunk, which of its stages feed the pyramid."""
SPLIT = COARSE // CELL


class Outputs(NamedTuple):
    """Each with channels first."""

    cells: Tensor
    """The logit of a mark, and then of each look."""
    ways: Tensor
    features: Tensor


class HeatNetwork(nn.Module):
    """Takes RGB from 0 to 255, channels first, with sides that are a multiple of 32."""

    def __init__(self, trunk: str) -> None:
        super().__init__()
        self.trunk_name = trunk
        self.trunk = timm.create_model(trunk, features_only=True, out_indices=STRIDES_8_UP[trunk])
        self.lateral = nn.ModuleList(nn.Conv2d(channels, WIDTH, 1) for channels in self.trunk.feature_info.channels())
        self.merge = nn.ModuleList(_separable() for _ in self.lateral)
        self.refine = nn.Sequential(nn.Conv2d(WIDTH, WIDTH, 3, padding=1, bias=False), nn.BatchNorm2d(WIDTH))
        self.details = nn.Conv2d(WIDTH, (1 + len(LOOKS)) * SPLIT**2, 1)
        self.ways = nn.Conv2d(WIDTH, WAYS, 1)
        nn.init.constant_(self.details.get_parameter("bias"), -4)
        nn.init.constant_(self.refine.get_parameter("1.weight"), 0.1)
        nn.init.normal_(self.details.weight, std=0.01)

    def forward(self, rgb: Tensor) -> Outputs:
        levels = self.trunk((rgb - MEAN) / SPREAD)
        merged = self.merge[-1](self.lateral[-1](levels[-1]))
        for n in reversed(range(len(levels) - 1)):
            merged = self.merge[n](self.lateral[n](levels[n]) + functional.interpolate(merged, scale_factor=2.0))
        features = functional.relu(merged + self.refine(merged))
        with torch.autocast(rgb.device.type, enabled=False):
            features = features.float()
            return Outputs(functional.pixel_shuffle(self.details(features), SPLIT), self.ways(features), features)


def _separable() -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(WIDTH, WIDTH, 5, padding=2, groups=WIDTH, bias=False),
        nn.Conv2d(WIDTH, WIDTH, 1, bias=False),
        nn.BatchNorm2d(WIDTH),
        nn.ReLU(),
    )


def save_network(network: HeatNetwork, path: Path) -> None:
    """Kernels are kept at half precision, which halves the file and changes no result."""
    state = {name: (t.half() if t.ndim > 1 else t).contiguous().cpu() for name, t in network.state_dict().items()}
    path.write_bytes(save(state, {"trunk": network.trunk_name}))


def load_network(path: Path) -> HeatNetwork:
    """Weights that know writing alone, in one `heat` layer, are taken too: they start where any mark is likely."""
    try:
        with safe_open(path, "pt") as stored:
            network = HeatNetwork(stored.metadata()["trunk"])
        state = load_file(path)
        if "heat.weight" in state:
            state = network.state_dict() | state
            for part in ("weight", "bias"):
                state[f"details.{part}"][: SPLIT**2] = state.pop(f"heat.{part}")
        network.load_state_dict(state)
    except (OSError, SafetensorError, TypeError, KeyError, RuntimeError):
        raise IiifwrError(f"{path} does not hold a heat-map network. Give what `iiifwr train marks` wrote.") from None
    return network.eval()
