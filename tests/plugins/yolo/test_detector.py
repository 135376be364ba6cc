import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from iiifwr.images import read_image
from iiifwr.plugin import IiifwrError, ModelChoice
from tests.shared_data import DEMO

YoloDetector = pytest.importorskip("iiifwr_yolo.detector", reason="the YOLO plugin is not installed").YoloDetector

# Centre, size and score of a note, of a weaker box on the same note, and of another note, on a square of 640.
BOXES = np.float32([(320, 100, 80, 40, 0.9), (322, 100, 80, 40, 0.6), (200, 500, 40, 40, 0.3)])


def answering(path, rows, places):
    """A network of fixed size that always answers with these rows, among empty ones."""
    output = np.pad(rows, ((0, abs(places) - len(rows)), (0, 0))).astype(np.float32)
    output = (output.T if places < 0 else output)[None]
    graph = helper.make_graph(
        [helper.make_node("Constant", [], ["out"], value=numpy_helper.from_array(output))],
        "constant",
        [helper.make_tensor_value_info("images", onnx.TensorProto.FLOAT, [1, 3, 640, 640])],
        [helper.make_tensor_value_info("out", onnx.TensorProto.FLOAT, output.shape)],
    )
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), path)
    return YoloDetector(ModelChoice(path))


CENTRES, SIZES, SCORES = BOXES[:, :2], BOXES[:, 2:4], BOXES[:, 4:]
LAYOUTS = {
    "ultralytics": (BOXES, -8400),
    "two classes": (np.hstack([CENTRES, SIZES, SCORES / 9, SCORES]), -8400),
    "original": (np.hstack([CENTRES, SIZES, SCORES**0.5, SCORES**0.5]), 25200),
    "end to end": (np.hstack([CENTRES - SIZES / 2, CENTRES + SIZES / 2, SCORES, SCORES * 0]), 300),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_users_network_gives_boxes_in_the_images_pixels(tmp_path, layout):
    found = answering(tmp_path / "own.onnx", *LAYOUTS[layout]).detect(np.zeros((1280, 640, 3), np.uint8))
    assert [mark.box.whole() for mark in found.marks] == [(240, 160, 160, 80), (40, 960, 80, 80)]
    assert [found.score, *(mark.score for mark in found.marks)] == pytest.approx([0.9, 0.9, 0.3])


def test_a_network_that_sees_nothing_scores_nothing(tmp_path):
    found = answering(tmp_path / "own.onnx", BOXES * 0, -8400).detect(np.zeros((50, 50, 3), np.uint8))
    assert (found.score, found.marks) == (0, ())


def test_the_packaged_weights_put_a_marked_page_above_a_clean_one():
    detector = YoloDetector(ModelChoice())
    marked, clean = (detector.detect(read_image(DEMO.parent / f"gardens-a/{n}.webp")) for n in (2, 4))
    assert clean.score < detector.threshold < marked.score
    for shape in ((1, 1, 3), (3, 4000, 3)):
        assert detector.detect(np.full(shape, 255, np.uint8)).score < detector.threshold


def test_a_pickle_is_opened_only_on_the_users_word(cli, tmp_path):
    pickle = tmp_path / "best.pt"
    pickle.write_bytes(b"")
    with pytest.raises(IiifwrError, match="iiifwr convert-yolo --trust"):
        YoloDetector(ModelChoice(pickle))
    assert "can run any code" in cli("convert-yolo", pickle, tmp_path / "best.onnx", status=2).stderr
