import numpy as np
import pytest
import torch

from iiifwr.corpus.writers.cuttings import Cutting
from iiifwr_hands.training.stages import TEMPERATURE, Batches, neighbour_loss
from iiifwr_paper.training.patches import Patches

CPU = torch.device("cpu")


def test_the_loss_is_the_surprise_at_drawing_a_neighbour_by_the_same_writer():
    torch.manual_seed(0)
    vectors = torch.nn.functional.normalize(torch.randn(40, 6)).requires_grad_()
    lines = torch.randint(9, (40,))
    writers = lines // 2  # the last writer has one line, and so nobody to draw
    chances, losses = (vectors @ vectors.T / TEMPERATURE).detach().double().exp(), []
    for row, line, writer in zip(chances, lines, writers, strict=True):
        own = row[(writers == writer) & (lines != line)]
        losses.append(-np.log((own.sum() / row[lines != line].sum()).item()) if len(own) else 0)
    loss = neighbour_loss(vectors, writers, lines)
    assert loss.item() == pytest.approx(np.mean(losses), abs=1e-4)
    loss.backward()
    assert vectors.grad.isfinite().all()


def test_a_batch_has_equal_shares_of_its_writers_own_lines():
    names = list("cabbcacd")
    lines, writers = Batches(names, CPU)(3, 50)
    assert writers.unique(return_counts=True)[1].tolist() == [50] * 3
    drawn = {(writer, names[line]) for line, writer in zip(lines, writers.tolist(), strict=True)}
    assert len(drawn) == len({name for _, name in drawn}) == 3
    assert len(lines.unique()) == sum(names.count(name) for _, name in drawn)


def test_a_patch_comes_from_the_line_asked_for():
    torch.manual_seed(0)
    upright, level = Cutting(np.ones((301, 5), np.uint8)), Cutting(np.ones((5, 301), np.uint8))
    patches = Patches([upright, level], CPU)(torch.tensor([0, 1] * 20), torch.arange(40))[:, 0]
    taller = patches.amax(2).sum(1) > patches.amax(1).sum(1)
    assert taller.tolist() == [True, False] * 20
    assert patches[:, 14:19, 14:19].amax((1, 2)).all()
