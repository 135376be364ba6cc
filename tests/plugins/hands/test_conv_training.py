import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from iiifwr.analyse.hands import load_system
from iiifwr.errors import IiifwrError
from iiifwr.ink import numbered_ink
from iiifwr.ink.size import CELL, WORKING_PERIOD, measure_period
from iiifwr.plugin import ModelChoice
from iiifwr.plugin.pooling import unit, whiten
from iiifwr.plugin.registry import Plugins
from iiifwr.runtime import open_network
from iiifwr.training import loop
from iiifwr.training.hands.systems import train_hands
from iiifwr.training.loop import Plan
from iiifwr_hands.conv import PACKAGED
from iiifwr_hands.training import conv, script_size
from iiifwr_hands.training.crops import REFLECTIONS, SHAPES, Crops
from iiifwr_hands.training.crops import STYLES as CROP_STYLES
from iiifwr_hands.training.export import as_bytes
from iiifwr_hands.training.network import ConvNetwork
from iiifwr_hands.training.whitening import fit_whitening
from tests.writer_sets import STYLES, write_page, writer_page

PLAN = Plan(steps=2, device="cpu")


@pytest.fixture(scope="module")
def crops():
    return Crops([numbered_ink(*write_page(writer, 0))[0] for writer in STYLES], list(STYLES), torch.device("cpu"))


def test_crops_hold_ink_and_name_a_writer_in_a_style(crops):
    torch.manual_seed(0)
    ink, classes = crops.draw(64, 32, 64)
    assert ink.shape == (64, 1, 32, 64)
    assert 0 <= ink.min() <= ink.max() <= 1
    assert (ink.mean((1, 2, 3)) > 0.01).all()
    assert set((classes // len(CROP_STYLES)).tolist()) == {0, 1, 2, 3}


@pytest.mark.parametrize("page", [0, 1, 2])
def test_a_window_larger_than_its_page_shows_that_page_once_and_no_other(page):
    torch.manual_seed(0)
    inks = [np.ones(shape, np.uint8) for shape in ((5, 9), (7, 4), (3, 11))]
    windows = Crops(inks, ["Anna", "Bruno", "Carla"], torch.device("cpu"))._window(torch.full((50,), page), 30, 40)
    for window in windows[:, 0].numpy():
        assert window.sum() == inks[page].size
        assert tuple(np.ptp(np.argwhere(window), axis=0) + 1) == inks[page].shape


@pytest.mark.parametrize(("writer", "style"), [(0, 0), (1, 11), (2, 25), (3, 35)])
def test_a_crop_teaches_the_parts_of_its_own_writer_and_style(writer, style):
    torch.manual_seed(0)
    loss = conv.CosFace(4).eval()
    sums = torch.randn(1, loss.project.in_features)
    loss(sums, torch.tensor([writer * len(CROP_STYLES) + style]), conv.MARGIN).backward()
    slant, stretch, mirror, flip = CROP_STYLES[style]
    reflection, shape = REFLECTIONS.index((flip, mirror)), SHAPES.index((slant, stretch))
    taught = [np.unravel_index(part.grad.norm(dim=-1).argmax().item(), part.shape[:-1]) for part in loss.parts]
    assert taught == [(writer, reflection, shape), (writer, reflection, 0), (reflection, shape)]


def test_the_packaged_size_network_follows_the_size_of_crops(crops):
    torch.manual_seed(0)
    ink, errors = crops.draw_sizes(12, 80, 160, 0.7)
    measured = np.log([measure_period(crop) / WORKING_PERIOD for crop in as_bytes(ink)])
    assert np.corrcoef(measured, errors)[0, 1] > 0.85


def test_a_trained_size_network_is_written_as_the_ink_reads_it(crops, tmp_path):
    network, examples = script_size.SizeNetwork(), crops.draw(2, 64, 96)[0]
    script_size.fit_size_network(network, crops, PLAN, tmp_path / "checkpoint.pt")
    script_size.write_size_network(network, examples, tmp_path / "size.onnx")
    written = open_network(tmp_path / "size.onnx", ModelChoice()).run(None, {"ink": as_bytes(examples)[0]})
    for found, exact in zip(written, network(examples), strict=True):
        assert found.shape == (64 // CELL, 96 // CELL)
        assert found == pytest.approx(exact[0, 0].detach().numpy(), abs=0.05)


def test_the_packaged_network_in_integers_agrees_with_its_weights(crops):
    torch.manual_seed(0)
    network, system = ConvNetwork().eval(), load_system(Plugins(), "conv-netvlad", ModelChoice())
    network.load_state_dict(load_file(PACKAGED / "conv.safetensors"))
    ink = np.uint8(numbered_ink(*write_page("Anna", 0))[0][:200, :400] > 0) * 255
    padded = np.pad(ink, [(8, 8 + -side % 8) for side in ink.shape])
    exact = network(torch.tensor(padded)[None, None] / 255)[0].detach().numpy()
    assert unit(system.encoder.pool(system.extractor.extract(ink))) @ unit(exact) > 0.98


def test_the_whitening_plays_down_what_varies_within_a_hand():
    torch.manual_seed(0)
    hands = torch.arange(20).repeat(10)
    sums = 5 + torch.randn(20, 24)[hands] + 0.1 * torch.randn(200, 24)
    sums[:, :3] += 30 * torch.randn(200, 3)
    mean, axes = fit_whitening(sums, hands, size=16, shrinkage=0.05)

    def nearest_is_right(vectors):
        return (hands[(vectors @ vectors.T - 2 * np.eye(200)).argmax(1)] == hands).float().mean()

    assert (
        nearest_is_right(whiten(sums.numpy(), mean.numpy(), axes.numpy())) > nearest_is_right(unit(sums.numpy())) + 0.3
    )


def test_a_short_training_writes_a_model_that_tells_its_writers_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(conv, "GENTLE_PACE", (12, conv.GENTLE_PACE[1]))
    monkeypatch.setattr(conv, "CALIBRATION_CROPS", 4)
    system = train_hands(Plugins(), "conv-netvlad", [writer_page(writer, 0) for writer in STYLES], tmp_path, PLAN)
    assert system.model != load_system(Plugins(), "conv-netvlad", ModelChoice()).model
    first, second = (np.stack([system.encode_region(write_page(w, n)[0]).vector for w in STYLES]) for n in (1, 2))
    assert (first @ second.T).argmax(1).tolist() == [0, 1, 2, 3]


def test_an_interruption_during_the_whitening_does_not_repeat_the_training(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(conv, "GENTLE_PACE", (4, conv.GENTLE_PACE[1]))
    monkeypatch.setattr(conv, "fit_whitening", interrupt)
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_REPORTS", -1)
    pages, steps = [writer_page("Anna", 0), writer_page("Bruno", 0)], []
    plan = Plan(steps=2, device="cpu", report=lambda progress: steps.append(progress.step))
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            conv.fit_model(pages, tmp_path, plan, PACKAGED)
    assert steps == [1, 2]


def test_one_writer_is_refused(tmp_path):
    with pytest.raises(IiifwrError, match="two writers"):
        conv.fit_model([writer_page("Anna", 0), writer_page("Anna", 1)], tmp_path, PLAN, PACKAGED)
