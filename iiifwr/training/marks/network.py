"""The networks: an ImageNet trunk and a feature pyramid that give a logit for each cell of 8 × 8 pixels."""

from pathlib import Path

import timm
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from iiifwr.errors import IiifwrError

CELL = 8
WIDTH = 64
MEAN, SPREAD = 150, 64
STRIDES_8_UP = {"mobilenetv4_conv_small": (2, 3, 4), "resnet18": (2, 3)}
"""For each trunk, which of its stages feed the pyramid."""


class HeatNetwork(nn.Module):
    """Takes RGB from 0 to 255, channels first, with sides that are a multiple of 32."""

    def __init__(self, trunk: str) -> None:
        super().__init__()
        self.trunk_name = trunk
        self.trunk = timm.create_model(trunk, features_only=True, out_indices=STRIDES_8_UP[trunk])
        self.lateral = nn.ModuleList(nn.Conv2d(channels, WIDTH, 1) for channels in self.trunk.feature_info.channels())
        self.merge = nn.ModuleList(_separable() for _ in self.lateral)
        self.heat = nn.Conv2d(WIDTH, 1, 1)
        assert self.heat.bias is not None
        nn.init.constant_(self.heat.bias, -4)

    def forward(self, rgb: Tensor) -> tuple[Tensor, Tensor]:
        """Each cell's logit, and the features that it was read from."""
        levels = self.trunk((rgb - MEAN) / SPREAD)
        merged = self.merge[-1](self.lateral[-1](levels[-1]))
        for n in reversed(range(len(levels) - 1)):
            merged = self.merge[n](self.lateral[n](levels[n]) + functional.interpolate(merged, scale_factor=2.0))
        with torch.autocast(rgb.device.type, enabled=False):
            return self.heat(merged.float())[:, 0], merged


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
    save_file(state, path, {"trunk": network.trunk_name})


def load_network(path: Path) -> HeatNetwork:
    try:
        with safe_open(path, "pt") as stored:
            network = HeatNetwork(stored.metadata()["trunk"])
        network.load_state_dict(load_file(path))
    except (OSError, SafetensorError, TypeError, KeyError, RuntimeError):
        raise IiifwrError(f"{path} does not hold a heat-map network. Give what `iiifwr train marks` wrote.") from None
    return network.eval()
