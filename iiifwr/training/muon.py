"""The Muon optimiser. timm's and PyTorch's always work in bfloat16, which most processors only imitate, slowly."""

from collections.abc import Iterable

import torch
from timm.optim.muon import get_lr_scale, zeropower_via_newtonschulz
from torch import Tensor
from torch.optim import Optimizer

from iiifwr.training.loop import has_fast_16_bits

MOMENTUM = 0.95
QUINTIC = [
    (4.0848, -6.8946, 2.9270),
    (3.9505, -6.3029, 2.6377),
    (3.7418, -5.5913, 2.3037),
    (2.8769, -3.1427, 1.2046),
    (2.8366, -3.0525, 1.2012),
]
"""The coefficients of each Newton-Schulz step, which are timm's default."""


def suits_muon(weight: Tensor) -> bool:
    """Whether it joins several channels to several, as a bias, a depthwise filter or one on pixels does not."""
    return weight.ndim > 1 and min(weight.shape[:2]) > 3


class Muon(Optimizer):
    """Nesterov momentum, with each matrix's update made orthogonal."""

    def __init__(self, weights: Iterable[Tensor], rate: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": rate, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.sub_(self._update(weight, weight.grad), alpha=group["lr"])

    def _update(self, weight: Tensor, gradient: Tensor) -> Tensor:
        if not (state := self.state[weight]):
            state["momentum_buffer"] = torch.zeros_like(weight)
        momentum = state["momentum_buffer"]
        ahead = gradient.lerp(momentum.lerp_(gradient, 1 - MOMENTUM), MOMENTUM).flatten(1)
        dtype = torch.bfloat16 if has_fast_16_bits(weight.device) else torch.float32
        orthogonal: Tensor = zeropower_via_newtonschulz(ahead, len(QUINTIC), QUINTIC, dtype=dtype)
        return orthogonal.reshape(weight.shape).float() * float(get_lr_scale(ahead.shape))
