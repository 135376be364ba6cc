import multiprocessing

import numpy as np
import pytest
import torch

from iiifwr.errors import IiifwrError
from iiifwr.plugin.training import LabelledPage
from iiifwr.training.loop import Plan
from iiifwr.training.marks.calibrate import PREVALENCE, fit_scores
from iiifwr.training.marks.compose import Composer
from iiifwr.training.marks.crops import Crops, composing
from iiifwr.training.marks.fit import Diet, fit
from iiifwr.training.marks.leaves import UNKNOWN, WRITTEN
from iiifwr.training.marks.loss import heat_loss
from iiifwr.training.marks.network import HeatNetwork, load_network, save_network
from tests.marked_pages import labelled_pages

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def composer(tmp_path_factory):
    return Composer(labelled_pages(tmp_path_factory.mktemp("pages"), clean=1), None, None, side=96)


def test_the_loss_punishes_misses_and_false_peaks_but_not_the_unknown():
    target, right = torch.zeros(1, 256, 256, dtype=torch.uint8), torch.full((1, 32, 32), -9.0)
    target[:, 32:64, 32:64], target[:, 160:, 160:], right[:, 4:8, 4:8] = WRITTEN, UNKNOWN, 9

    def loss_with(rows, columns, logit):
        logits = right.clone()
        logits[:, rows, columns] = logit
        return heat_loss(logits, target).item()

    least = heat_loss(right, target).item()
    assert least < 0.01
    assert loss_with(slice(4, 8), slice(4, 8), -9) > 1
    assert loss_with(slice(4, 7), slice(24, 27), 9) > 1
    assert loss_with(slice(24, 27), slice(24, 27), 9) == pytest.approx(least)


def test_fitting_lowers_the_loss_on_other_crops(composer, tmp_path):
    torch.manual_seed(0)
    network, crops = HeatNetwork("mobilenetv4_conv_small"), Crops(composer)
    rgb, target = crops.batch(24, 64, CPU)
    before = heat_loss(network(rgb)[0], target)
    fit(network, crops, Diet(16, 64, 5e-3), Plan(steps=8, device="cpu"), tmp_path / "checkpoint")
    assert heat_loss(network.train()(rgb)[0], target) < 0.9 * before


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_other_processes_fill_the_ring_and_end_with_it(composer):
    before = multiprocessing.active_children()
    with composing(composer, workers=2, seed=0) as crops:
        rgb, target = crops.batch(40, 64, CPU)
    assert rgb.shape == (40, 3, 64, 64)
    assert len(rgb.sum((1, 2, 3)).unique()) > 30
    assert (target == WRITTEN).any()
    assert multiprocessing.active_children() == before


def test_a_saved_network_gives_the_same_map(tmp_path):
    network, rgb = HeatNetwork("mobilenetv4_conv_small").eval(), torch.rand(1, 3, 64, 96) * 255
    save_network(network, tmp_path / "page.safetensors")
    assert torch.allclose(load_network(tmp_path / "page.safetensors")(rgb)[0], network(rgb)[0], atol=0.01)


def test_other_weights_are_refused(tmp_path):
    (tmp_path / "page.safetensors").write_text("no weights")
    with pytest.raises(IiifwrError, match="does not hold a heat-map network"):
        load_network(tmp_path / "page.safetensors")


def test_calibration_recovers_the_true_curve_whatever_share_is_marked(tmp_path):
    rng = np.random.default_rng(0)
    marked = rng.random(6000) < 0.5
    logits = rng.normal(np.where(marked, 2, -2), 1.5)
    pages = [LabelledPage(tmp_path, str(n), bool(flag), None) for n, flag in enumerate(marked)]
    slope, intercept, threshold = fit_scores(pages, 1 / (1 + np.exp(-logits)))
    assert slope == pytest.approx(4 / 1.5**2, abs=0.15)
    assert intercept == pytest.approx(np.log(PREVALENCE / (1 - PREVALENCE)), abs=0.2)
    assert np.mean(1 / (1 + np.exp(-slope * logits[~marked] - intercept)) >= threshold) < 0.007
