import shutil

import numpy as np
import pytest

import iiifwr_hands.conv
from iiifwr.ink import cut_ink, levelled
from iiifwr.plugin import IiifwrError, ModelChoice
from iiifwr_hands.conv import PACKAGED, Conv
from iiifwr_hands.netvlad import NetVlad
from tests.writer_sets import TEXTS, write_page

CONV, NETVLAD = Conv(ModelChoice()), NetVlad(ModelChoice(PACKAGED))
INK = cut_ink(write_page("Dora", 0, TEXTS * 4)[0], CONV.period).pixels


def vector(ink):
    return NETVLAD.finish(NETVLAD.pool(CONV.extract(ink))[None])[0]


def test_sums_add_up():
    features = CONV.extract(INK)
    left = features.points[:, 0] < 100
    halves = NETVLAD.pool(features.take(left)) + NETVLAD.pool(features.take(~left))
    assert halves == pytest.approx(NETVLAD.pool(features), abs=1e-3)


def test_paper_gives_no_features_and_a_sum_of_zeros():
    features = CONV.extract(np.zeros((30, 5), np.uint8))
    assert not len(features.points)
    assert not NETVLAD.pool(features).any()


@pytest.mark.parametrize("degrees", [0, 10, 90])
def test_points_lie_on_the_ink_however_it_is_turned(degrees):
    ink = levelled(INK, degrees)[0]
    padded = np.pad(ink, 16)
    for x, y in CONV.extract(ink).points[::20].astype(int) + 16:
        assert padded[y - 8 : y + 8, x - 8 : x + 8].any()


def test_tilted_writing_gives_the_vector_of_level_writing():
    assert vector(levelled(INK, 14)[0]) @ vector(INK) > 0.9


def test_cutting_a_page_into_bands_changes_next_to_nothing(monkeypatch):
    dense = INK | np.roll(INK, 20, axis=0)
    whole, count = vector(dense), len(CONV.extract(dense).points)
    monkeypatch.setattr(iiifwr_hands.conv, "BAND_PIXELS", 1)
    assert len(CONV.extract(dense).points) == count
    assert vector(dense) @ whole > 0.99


@pytest.mark.parametrize("name, load", [("conv.onnx", Conv), ("netvlad.safetensors", NetVlad)])
def test_a_missing_or_damaged_file_is_named(tmp_path, name, load):
    with pytest.raises(IiifwrError, match=f"has no {name}"):
        load(ModelChoice(tmp_path))
    shutil.copy(__file__, tmp_path / name)
    with pytest.raises(IiifwrError, match=f"{name} is not"):
        load(ModelChoice(tmp_path))
