from dataclasses import replace

import pytest
from PIL import Image

from iiifwr.errors import IiifwrError
from iiifwr.plugin import Detection, Offer
from iiifwr.plugin.training import LabelledPage, Training
from iiifwr.training.detectors import train_detector
from iiifwr.training.ratios import score_ratios


class Brightness:
    """A plugin's detector: a page's score is its grey."""

    model, height, threshold = "grey", 8, 0.5

    def detect(self, image):
        return Detection(image[0, 0, 0] / 255, ())


@pytest.fixture
def seen():
    return []


@pytest.fixture
def offer(seen):
    def train(training):
        seen.append([page.path.stem for page in training.pages])
        (training.folder / "weights").touch()
        return training.folder / "weights"

    return Offer("grey", "", lambda choice: Brightness(), train)


@pytest.fixture
def training(tmp_path):
    """Pages are named by their grey."""

    def page(grey, marked=False, split="train"):
        Image.new("L", (8, 8), grey).save(tmp_path / f"{grey}.png")
        return LabelledPage(tmp_path / f"{grey}.png", split, marked, None if marked else (), split)

    pages = [page(200, True), page(201, True), page(10), page(40), page(20), page(30)]
    pages += [page(1, split="calibration"), page(2, split="dev"), page(3, True, "dev")]
    return Training(pages, tmp_path / "run", report=lambda line: None)


@pytest.mark.parametrize(("ratio", "clean"), [(0, []), (0.5, ["40"]), (1, ["40", "30"]), (9, ["10", "40", "20", "30"])])
def test_the_hardest_clean_pages_are_kept_and_development_pages_never_seen(offer, training, seen, ratio, clean):
    train_detector(offer, training, negative_ratio=ratio)
    assert seen == [["200", "201", *clean, "1"]]


def test_a_folder_is_resumed_only_by_the_same_work(offer, training):
    assert train_detector(offer, training) == train_detector(offer, replace(training, epochs=9))
    with pytest.raises(IiifwrError, match="differs in its labels"):
        train_detector(offer, replace(training, pages=training.pages[1:]))
    with pytest.raises(IiifwrError, match="differs in its detector, negative ratio"):
        train_detector(replace(offer, name="other"), training, negative_ratio=1)
    with pytest.raises(IiifwrError, match="holds other files"):
        train_detector(offer, replace(training, folder=training.folder.parent))


@pytest.mark.parametrize("given", ["start", "hands", "fonts"])
def test_files_that_a_training_is_given_are_known_by_what_they_hold(offer, training, tmp_path, given):
    for name, held in (("first", "1"), ("moved", "1"), ("other", "2")):
        (tmp_path / name / "model").mkdir(parents=True)
        (tmp_path / name / "model/file").write_text(held)
    for same in ("first", "moved"):
        train_detector(offer, replace(training, **{given: tmp_path / same / "model"}))
    for other in (tmp_path / "other/model", tmp_path / "other/model/file", None):
        with pytest.raises(IiifwrError, match=f"differs in its {given}"):
            train_detector(offer, replace(training, **{given: other}))


def test_what_cannot_be_trained_is_refused_before_any_work(offer, training):
    with pytest.raises(IiifwrError, match="cannot be trained"):
        train_detector(replace(offer, train=None), training)
    with pytest.raises(IiifwrError, match="No training page is marked"):
        train_detector(offer, replace(training, pages=training.pages[2:]))
    training.pages[3].path.unlink()
    with pytest.raises(IiifwrError, match=r"40\.png is labelled but does not exist"):
        train_detector(offer, training)
    assert not training.folder.exists()


def test_a_book_in_two_splits_is_reported(offer, training):
    lines, pages = [], [replace(page, book="Folio") for page in training.pages]
    train_detector(offer, replace(training, pages=pages, report=lines.append))
    assert "Folio" in lines[0]


def test_the_ratio_experiment_never_trains_on_what_it_judges(offer, training, seen):
    judged = training.pages[-3:]
    systems = list(score_ratios(offer, training, [0.5, 2], judged, workers=1))
    assert [system.name for system in systems] == ["grey, ratio 0.5", "grey, ratio 2"]
    assert seen == [["200", "201", "40"], ["200", "201", "10", "40", "20", "30"]]
    with pytest.raises(IiifwrError, match="4 clean training pages are too few for 3 times 2"):
        list(score_ratios(offer, training, [1, 3], judged, workers=1))
