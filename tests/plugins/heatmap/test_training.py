import time
from dataclasses import replace

import pytest

from iiifwr.images import read_image
from iiifwr.plugin import ModelChoice
from iiifwr.plugin.training import Training
from iiifwr_heatmap.calibration import ScoreCurve
from iiifwr_heatmap.detector import PACKAGED, HeatmapDetector
from iiifwr_heatmap.training import recipe
from tests.marked_pages import labelled_pages
from tests.shared_data import DEMO


def test_training_resumes_calibrates_and_gives_a_detector_that_still_works(tmp_path, monkeypatch):
    monkeypatch.setattr(recipe, "EXAMPLES", 6)
    clean, boxed, unboxed = labelled_pages(tmp_path, clean=1, marked=2)
    pages = [clean, boxed, replace(unboxed, boxes=None), *labelled_pages(tmp_path, 10, 10, "calibration")]
    (folder := tmp_path / "out").mkdir()
    request, fit, fitted, steps = Training(pages, folder, epochs=2), recipe.fit, [], []

    def interrupted_once(network, crops, step, plan, checkpoint, before_step):
        fitted.append(name := checkpoint.stem)
        if name == "closer" and fitted.count(name) == 1:
            while not (folder / "page.checkpoint").is_file():
                time.sleep(0.1)
            raise KeyboardInterrupt
        return fit(network, crops, step, plan, checkpoint, lambda rng: (steps.append(name), before_step(rng)))

    monkeypatch.setattr(recipe, "fit", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        recipe.train(request)
    model = recipe.train(request)
    assert recipe.train(request) == model
    assert sorted(steps) == ["closer", "page"]
    assert len({file.stat().st_mode for file in model.iterdir()}) == 1  # a server's account may read them all

    for name in ("page.safetensors", "closer.safetensors"):
        assert (model / name).read_bytes() != (PACKAGED / name).read_bytes()
    assert ScoreCurve.read(model) != ScoreCurve.read(PACKAGED)
    detector = HeatmapDetector(ModelChoice(model))
    marked, plain = (detector.detect(read_image(DEMO.parent / name)) for name in ("gardens-a/2.webp", "bees/2.webp"))
    assert marked.score > detector.threshold > plain.score


def test_an_interrupted_export_spoils_neither_the_last_model_nor_the_count_of_epochs(tmp_path, monkeypatch):
    def held(model):
        return {file.name: file.read_bytes() for file in model.iterdir()}

    def finish(model, *_):
        (model / "page.onnx").write_text(str(len(steps)))
        if is_interrupted:
            raise KeyboardInterrupt

    monkeypatch.setattr(recipe, "finish", finish)
    monkeypatch.setattr(recipe, "mine", lambda *_: steps.append("page"))
    monkeypatch.setitem(recipe.STEPS, "adapt", (recipe.Step(2, 64, 1e-4),) * 2)  # a step for each epoch
    (folder := tmp_path / "out").mkdir()
    request, steps, is_interrupted = Training(labelled_pages(tmp_path, clean=1, marked=1), folder, epochs=1), [], False
    first = held(recipe.train(request))

    is_interrupted = True
    with pytest.raises(KeyboardInterrupt):
        recipe.train(replace(request, epochs=2))
    assert held(recipe.train(request)) == first

    is_interrupted = False
    longer = held(recipe.train(replace(request, epochs=4)))
    assert (len(steps), (folder / "epochs.txt").read_text()) == (4, "4")
    assert all(longer[name] != first[name] for name in first)
    assert sorted(each.name for each in folder.iterdir()) == ["epochs.txt", "model"]
