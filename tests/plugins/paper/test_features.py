import cv2
import numpy as np
import pytest

from iiifwr.analyse.hands import load_system
from iiifwr.plugin import IiifwrError, ModelChoice
from iiifwr.plugin.registry import Plugins
from iiifwr_paper.contour import contour_points, patches
from iiifwr_paper.sift import root_sift
from iiifwr_paper.vlad import Vlad, residual_sums
from tests.writer_sets import TEXTS, cut_out, write_page

SYSTEMS = ("sift-vlad", "resnet20-vlad", "resnet20-netvlad")


@pytest.fixture(scope="module")
def ink():
    return np.uint8(write_page("Chloé", 0, TEXTS * 2)[0][..., 0] < 128)


@pytest.fixture(scope="module", params=SYSTEMS)
def system(request):
    return load_system(Plugins(), request.param, ModelChoice())


def test_points_are_distinct_and_lie_on_the_contour(ink):
    points = contour_points(ink, 700)
    around = patches(ink, points)[:, 15:18, 15:18]
    assert len(np.unique(points, axis=0)) == 700
    assert around[:, 1, 1].all()
    assert not around.all(axis=(1, 2)).any()
    assert len(contour_points(np.ones((4, 4), np.uint8), 700)) == 12


def test_root_sift_is_opencvs_also_where_tiles_meet(ink):
    points = contour_points(ink, 1500)
    keypoints = [cv2.KeyPoint(float(x), float(y), size=32 / 6, angle=0) for x, y in points]
    theirs = cv2.SIFT_create().compute(ink * 255, keypoints)[1]
    theirs = np.sqrt(theirs / theirs.sum(1, keepdims=True))
    assert (root_sift(ink, points) * theirs).sum(1).min() > 0.99


def test_vlad_sums_unit_residuals_by_nearest_centre():
    centres = np.float32([[0, 0], [10, 0]])
    vectors = np.float32([[3, 4], [0, -2], [10, 0], [6, 0]])
    assert residual_sums(vectors, centres) == pytest.approx([0.6, -0.2, -1, 0])


def test_a_word_gets_500_points_and_sums_add_up(system, ink):
    features = system.extractor.extract(ink * 255, 0.1)
    assert len(features.vectors) == 500
    halves = [system.encoder.pool(features.take(rows)) for rows in (slice(200), slice(200, None))]
    np.testing.assert_allclose(sum(halves), system.encoder.pool(features), atol=1e-3)


def test_paper_without_ink_sums_to_nothing(system):
    assert not system.encoder.pool(system.extractor.extract(np.zeros((5, 40), np.uint8))).any()


def test_each_packaged_system_finds_a_word_by_the_same_hand(system):
    def vector(writer, seed):
        image, lines = write_page(writer, seed, ["minimum"])
        return system.encode_region(cut_out(image, lines[0].box)).vector

    query = vector("Anna", 0)
    assert query.shape == (256,)
    assert query @ vector("Anna", 1) > query @ vector("Dora", 0) + 0.1


def test_a_folder_that_is_no_model_is_named(tmp_path):
    with pytest.raises(IiifwrError, match=r"has no resnet20\.onnx"):
        load_system(Plugins(), "resnet20-vlad", ModelChoice(tmp_path))
    (tmp_path / "vlad.safetensors").write_text("not weights")
    with pytest.raises(IiifwrError, match="is not a VLAD model"):
        Vlad(ModelChoice(tmp_path))
