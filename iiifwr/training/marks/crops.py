"""Batches of composed crops. A GPU takes them faster than they can be made, so each is then shown a few times."""

import mmap
import multiprocessing
import time
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np
import torch
from torch import Tensor

from iiifwr.training.marks.chance import Pixels
from iiifwr.training.marks.compose import Composer
from iiifwr.training.marks.leaves import WRITTEN
from iiifwr.training.marks.network import CELL

KEPT = 6000
"""Crops in the ring that the composing processes keep renewing."""
FIRST_FILL = 40
EVENTFUL = 0.75


class Crops:
    """Composes each batch when it is asked for, by PyTorch's seed."""

    def __init__(self, composer: Composer) -> None:
        self.composer = composer

    def batch(self, count: int, side: int, device: torch.device) -> tuple[Tensor, Tensor]:
        """RGB as floats with channels first, and the targets."""
        rng = np.random.default_rng(int(torch.randint(2**62, ())))
        batch = torch.empty((count, side, side, 4), dtype=torch.uint8, pin_memory=device.type == "cuda")
        for place in batch.numpy():
            crop = self._crop(rng)
            y, x = _corner(crop[..., 3], side, rng)
            place[:] = crop[y : y + side, x : x + side]
        batch = batch.to(device, non_blocking=True)
        gain = 1 + 0.1 * torch.randn(count, 1, 1, 1, device=device) + 0.015 * torch.randn(count, 1, 1, 3, device=device)
        rgb = 255 - (255 - batch[..., :3]) * gain
        return rgb.clamp(0, 255).permute(0, 3, 1, 2), batch[..., 3]

    def _crop(self, rng: np.random.Generator) -> Pixels:
        return cv2.merge(self.composer(rng))


def _corner(target: Pixels, side: int, rng: np.random.Generator) -> tuple[int, int]:
    """Of a part of a crop. Most parts hold a mark or a decoy, since plain print teaches little."""
    room = len(target) - side
    rows, columns = np.nonzero(target[::CELL, ::CELL] >= WRITTEN)
    choice, which, down, across = rng.random(4).tolist()
    if not len(rows) or choice > EVENTFUL:
        return round(down * room), round(across * room)
    n = int(which * len(rows))
    y, x = (int(cell * CELL - side * (0.2 + 0.6 * draw)) for cell, draw in ((rows[n], down), (columns[n], across)))
    return min(max(y, 0), room), min(max(x, 0), room)


class RingOfCrops(Crops):
    """Draws from memory that other processes write to."""

    def __init__(self, composer: Composer, workers: int) -> None:
        super().__init__(composer)
        shape = (workers, KEPT // workers, composer.side, composer.side, 4)
        self._ring = np.frombuffer(mmap.mmap(-1, int(np.prod(shape))), np.uint8).reshape(shape)
        self.made = np.frombuffer(mmap.mmap(-1, workers * 8), np.int64)

    def renew(self, worker: int, seed: int) -> None:
        cv2.setNumThreads(0)  # OpenCV's thread pool does not survive a fork
        rng, mine = np.random.default_rng([seed, worker]), self._ring[worker]
        while True:
            mine[self.made[worker] % len(mine)] = super()._crop(rng)
            self.made[worker] += 1

    def _crop(self, rng: np.random.Generator) -> Pixels:
        worker = rng.integers(len(self._ring))
        return np.asarray(self._ring[worker, rng.integers(min(self.made[worker], self._ring.shape[1]))])


@contextmanager
def composing(composer: Composer, workers: int, seed: int) -> Iterator[Crops]:
    """Crops from so many processes, or from this one when `workers` is 0 or the system cannot fork."""
    if not workers or "fork" not in multiprocessing.get_all_start_methods():
        yield Crops(composer)
        return
    ring, context = RingOfCrops(composer, workers), multiprocessing.get_context("fork")
    processes = [context.Process(target=ring.renew, args=(n, seed), daemon=True) for n in range(workers)]
    try:
        for process in processes:
            process.start()
        while ring.made.min() < FIRST_FILL and all(process.is_alive() for process in processes):
            time.sleep(0.1)
        yield ring
    finally:
        for process in processes:
            process.terminate()
            process.join()
