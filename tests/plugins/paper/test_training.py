import numpy as np
import pytest
import torch

from iiifwr.corpus.writers.cuttings import Cutting
from iiifwr_hands.training.stages import TEMPERATURE, Batches, neighbour_loss
from iiifwr_paper.training.patches import TWICE_EVERY, Patches
from iiifwr_paper.training.resnet20 import patch_loss
from tests.writer_sets import write_page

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


def test_a_patch_comes_from_the_line_asked_for(monkeypatch):
    monkeypatch.setattr("iiifwr_paper.training.patches.rescanned", lambda ink: ink)
    monkeypatch.setattr("iiifwr_paper.training.patches._SHIFT", 0)
    torch.manual_seed(0)
    upright, level = Cutting(np.ones((301, 5), np.uint8)), Cutting(np.ones((5, 301), np.uint8))
    patches = Patches([upright, level], CPU)(torch.tensor([0, 1, 1] * 20), torch.arange(60))[:, 0]
    taller = patches.amax(2).sum(1) > patches.amax(1).sum(1)
    expected = [True, False, False] * 20
    assert taller.tolist() == expected + expected[::TWICE_EVERY]
    assert patches[:, 14:19, 14:19].amax((1, 2)).all()


def test_a_rescan_fades_a_patchs_edge_no_more_than_its_middle(monkeypatch):
    monkeypatch.setattr("iiifwr_paper.training.patches.contour_points", lambda ink, count: np.array([[100, 100]]))
    torch.manual_seed(0)
    stripes = np.uint8(np.indices((200, 200)).sum(0) % 7 < 2)
    ink = Patches([Cutting(stripes)], CPU)(torch.zeros(400, dtype=int), torch.arange(400)).mean((0, 1))
    edge = torch.cat([ink[0], ink[-1], ink[:, 0], ink[:, -1]])
    assert edge.mean().item() == pytest.approx(ink[8:-8, 8:-8].mean().item(), rel=0.05)


def test_a_patch_that_is_cut_twice_shows_one_place_in_two_scans():
    torch.manual_seed(0)
    ink = np.uint8(write_page("Anna", 0)[0][..., 0] < 128)
    patches = Patches([Cutting(ink)], CPU)(torch.zeros(400, dtype=int), torch.arange(400))
    first, second = patches[:400:TWICE_EVERY], patches[400:]
    assert (first != second).flatten(1).any(1).all()
    distances = torch.cdist(*(torch.nn.functional.avg_pool2d(each, 8).flatten(1) for each in (first, second)))
    assert (distances > distances.diagonal()[:, None]).float().mean() > 0.85  # chance is a half


def test_features_that_tell_only_the_writer_lose_to_those_that_keep_the_shape_too():
    torch.manual_seed(0)
    lines, writers = torch.arange(64), torch.arange(64) // 16
    by_writer, shapes = torch.eye(32)[writers], torch.randn(64, 32) / 8

    def loss(vectors):
        vectors = torch.nn.functional.normalize(vectors)
        return patch_loss(torch.cat([vectors, vectors[::TWICE_EVERY]]), writers, lines)

    assert loss(by_writer + shapes) < min(loss(by_writer), loss(shapes)) / 2
