"""The training loop that every network shares: seeded, resumable, and as long as so many steps or seconds."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from iiifwr.errors import IiifwrError

WARM_UP = 0.05
"""The share of training over which the learning rate rises."""
SEED_STRIDE = 1_000_003
SECONDS_BETWEEN_CHECKPOINTS = 60
SECONDS_BETWEEN_REPORTS = 10


@dataclass(frozen=True)
class TrainingProgress:
    step: int
    done: float
    """From 0 to 1."""
    loss: float = math.nan


@dataclass(frozen=True)
class Plan:
    """Training ends with `steps` or `seconds`, whichever comes first. Only a plan without `seconds` repeats exactly."""

    steps: int | None = None
    seconds: float | None = None
    seed: int = 0
    device: str = "auto"
    report: Callable[[TrainingProgress], None] | None = None

    def __post_init__(self) -> None:
        if not (self.steps or self.seconds):
            raise IiifwrError("Say how long to train, in steps or in time.")

    def torch_device(self) -> torch.device:
        if self.device == "cuda" and not torch.cuda.is_available():
            raise IiifwrError("PyTorch finds no GPU. Install a CUDA build of it, or use --device cpu.")
        return torch.device("cuda" if self.device != "cpu" and torch.cuda.is_available() else "cpu")

    def done(self, step: int, seconds: float) -> float:
        return max(step / (self.steps or math.inf), seconds / (self.seconds or math.inf))


def has_fast_16_bits(device: torch.device) -> bool:
    """Whether training gains from bfloat16, which most processors only imitate."""
    return device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()


def train(
    model: nn.Module,
    optimisers: Sequence[Optimizer],
    loss_of: Callable[[TrainingProgress], Tensor],
    plan: Plan,
    checkpoint: Path,
) -> TrainingProgress:
    """Minimise `loss_of`, which draws its own batch, and leave `model` in evaluation mode.

    Each learning rate rises to the value that its optimiser was given and then falls along a cosine. PyTorch is seeded
    anew for each step, so a run that goes on from `checkpoint` draws what an unbroken one would. The checkpoint
    outlasts the end: the same plan then only loads it, and a longer one goes on. Name it for `remove_checkpoints`.
    """
    peaks = [group["lr"] for optimiser in optimisers for group in optimiser.param_groups]
    step, spent = _resume(checkpoint, model, optimisers) if checkpoint.is_file() else (0, 0.0)
    groups = [group for optimiser in optimisers for group in optimiser.param_groups]  # resuming replaces them
    saved = reported = time.monotonic()
    began, loss = saved - spent, torch.tensor(math.nan)
    model.train()
    while (done := plan.done(step, time.monotonic() - began)) < 1:
        torch.manual_seed(plan.seed * SEED_STRIDE + step)
        for group, peak in zip(groups, peaks, strict=True):
            group["lr"] = peak * min(done / WARM_UP + 0.01, (1 + math.cos(math.pi * done)) / 2)
        model.zero_grad()
        loss = loss_of(TrainingProgress(step, done))
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
        step += 1
        now = time.monotonic()
        if now - saved > SECONDS_BETWEEN_CHECKPOINTS:
            _finite(loss)
            _save(checkpoint, model, optimisers, step, now - began)
            saved = now
        if plan.report and now - reported > SECONDS_BETWEEN_REPORTS:
            plan.report(TrainingProgress(step, done, loss.item()))
            reported = now
    last = TrainingProgress(step, 1, _finite(loss) if loss.requires_grad else math.nan)
    _save(checkpoint, model.eval(), optimisers, step, time.monotonic() - began)
    torch.manual_seed(plan.seed * SEED_STRIDE + step)
    return last


def remove_checkpoints(folder: Path) -> None:
    for checkpoint in folder.glob("*.checkpoint"):
        checkpoint.unlink()


def _finite(loss: Tensor) -> float:
    if not math.isfinite(value := loss.item()):
        raise IiifwrError("Training diverged: the loss is no longer a number. Try another --seed.")
    return value


def _save(path: Path, model: nn.Module, optimisers: Sequence[Optimizer], step: int, seconds: float) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    states = [optimiser.state_dict() for optimiser in optimisers]
    torch.save({"model": model.state_dict(), "optimisers": states, "step": step, "seconds": seconds}, partial)
    partial.replace(path)


def _resume(path: Path, model: nn.Module, optimisers: Sequence[Optimizer]) -> tuple[int, float]:
    """The steps and seconds so far."""
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
        model.load_state_dict(saved["model"])
        for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
    except Exception:  # a damaged file raises whatever its unpickler trips over
        raise IiifwrError(f"{path} is not a checkpoint of this training. Delete it to start afresh.") from None
    return saved["step"], saved["seconds"]
