import socket
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from iiifwr.images import read_image
from iiifwr.plugin import Box, IiifwrError, ModelChoice
from tests.label_sets import demo_index, labelled
from tests.shared_data import DEMO

pytest.importorskip("iiifwr_yolo", reason="the YOLO plugin is not installed")

from iiifwr_yolo.dataset import split_pages, stage
from iiifwr_yolo.detector import PACKAGED, YoloDetector
from iiifwr_yolo.offline import import_ultralytics

NOTE = (Box(0.1, 0.2, 0.4, 0.1),)


@pytest.fixture
def offline(monkeypatch):
    """Fails the test if anything looks up a host or connects, even where ultralytics would swallow the error."""
    attempts, pillows_own = [], Image.open

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise OSError("offline")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    try:
        import_ultralytics()
    except IiifwrError as error:
        pytest.skip(str(error))
    yield
    assert attempts == []
    assert Image.open is pillows_own


def test_training_from_the_architecture_alone_resumes_and_gives_weights_that_load(cli, offline, tmp_path):
    index = demo_index(tmp_path, {"gardens-a": "train"}, pages=(1, 2))
    command = ("train", "marks", index, "--detector", "yolo", "--out", tmp_path / "run", "--start", "yolov5n.yaml")
    assert "Epoch 1 of 1" in cli(*command, "--epochs", 1).stderr
    first = YoloDetector(ModelChoice(tmp_path / "run/yolo.onnx"))
    resumed = cli(*command, "--epochs", 2)
    assert "Epoch 2 of 2" in resumed.stderr
    assert "Epoch 1" not in resumed.stderr
    assert "Epoch" not in cli(*command, "--epochs", 2).stderr
    assert YoloDetector(ModelChoice(Path(resumed.stdout.split()[-1]))).model != first.model


def test_a_converted_checkpoint_finds_what_ultralytics_finds(cli, offline, tmp_path):
    import torch
    from ultralytics import YOLO

    from iiifwr_yolo.weights import load_network

    torch.save({"model": load_network(PACKAGED), "train_args": {"imgsz": 640}}, tmp_path / "best.pt")
    cli("convert-yolo", "--trust", tmp_path / "best.pt", tmp_path / "best.onnx")
    image = Image.fromarray(read_image(DEMO.parent / "gardens-a/2.webp")).resize((450, 640), Image.Resampling.BOX)
    image.save(tmp_path / "page.png")
    theirs = YOLO(tmp_path / "best.pt").predict(image, iou=0.45, conf=0.25)[0].boxes
    found = YoloDetector(ModelChoice(tmp_path / "best.onnx")).detect(read_image(tmp_path / "page.png"))
    ours = [(m.box.x, m.box.y, m.box.right, m.box.bottom, m.score) for m in found.marks if m.score >= 0.25]
    assert ours
    assert ours == [pytest.approx(row[:5], rel=0.002, abs=0.002) for row in theirs.data.tolist()]


@pytest.mark.parametrize("name", ["gone.yaml", "gone.onnx", "gone.safetensors", "best.pt"])
def test_a_bad_start_is_named(offline, tmp_path, name):
    from iiifwr_yolo.weights import load_network

    (tmp_path / "best.pt").write_bytes(b"PK")
    with pytest.raises(IiifwrError, match=name):
        load_network(tmp_path / name)


def test_whole_books_choose_the_epoch_when_there_are_no_calibration_pages():
    pages = [replace(page, boxes=NOTE) for page in labelled([1] * 40, [f"{n // 2:02}" for n in range(40)])]
    learning, judging = split_pages(pages)
    assert (len(learning), {page.book for page in judging}) == (36, {"09", "19"})
    calibration = replace(pages[0], split="calibration", book="other")
    assert split_pages([*pages, calibration]) == (pages, [calibration])


def test_a_marked_page_without_boxes_is_never_taught_as_clean():
    unboxed, clean = labelled([1, 0])
    boxed = replace(unboxed, boxes=NOTE)
    assert split_pages([unboxed, clean, boxed])[0] == [clean, boxed]
    with pytest.raises(IiifwrError, match="learns from boxes"):
        split_pages([unboxed, clean])


def test_staged_pages_are_upright_with_boxes_by_their_centres(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (2000, 1000)).save(tmp_path / "turned.jpg", exif=exif)
    images = stage([replace(labelled([1])[0], path=tmp_path / "turned.jpg", boxes=NOTE)], tmp_path / "set")
    assert read_image(images / "0.jpg").shape == (640, 320, 3)
    assert [float(n) for n in (tmp_path / "set/labels/0.txt").read_text().split()] == [0, 0.3, 0.25, 0.4, 0.1]
