import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from iiifwr.errors import IiifwrError
from iiifwr.geometry import Box
from iiifwr.plugin import Detection, Mark
from iiifwr.training.marks import pen
from iiifwr.training.marks.canvas import Canvas
from iiifwr.training.marks.chance import Chance
from iiifwr.training.marks.compose import Composer
from iiifwr.training.marks.leaves import BLANK, DECOY, LEAF_HEIGHT, UNKNOWN, WRITTEN, lone_marks, read_leaf
from iiifwr.training.marks.scripts import read_hands, set_fonts
from tests.marked_pages import NOTE, PAPER, labelled_pages, printed_page

BLACK = np.zeros(3, np.float32)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    clean, other, marked = labelled_pages(tmp_path_factory.mktemp("pages"), clean=2)
    line = ((0.04, 0.5), (0.32, 0.5), (0.32, 0.6), (0.04, 0.6))
    return [clean, other, marked, replace(marked, kind="manuscript", boxes=None, lines=(line,))]


@pytest.fixture(scope="module")
def hands(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("hands"), []
    for name, split, century, slant in (("a", "train", 18, 30), ("b", "dev", 18, 30), ("c", "train", 16, 0)):
        ink = np.full((120, 900), 255, np.uint8)
        for x in range(20, 840, 20):
            cv2.line(ink, (x, 80), (x + slant, 40), 0, 5)
        Image.fromarray(ink).save(folder / f"{name}.png")
        line = [0, 10, 899, 10, 899, 110, 0, 110]
        rows.append({"path": f"{name}.png", "split": split, "century": century, "lines": [line]})
    (folder / "index.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder


def test_only_training_hands_are_read_and_formal_ones_count_less(hands):
    cursive, formal = read_hands(hands)
    assert cursive.weight > formal.weight


def test_a_broken_font_is_named(tmp_path):
    (tmp_path / "broken.ttf").write_text("no font")
    with pytest.raises(IiifwrError, match=r"broken\.ttf"):
        set_fonts(tmp_path)


def test_crops_are_well_formed_and_both_kinds_come_up(pages, hands):
    composer, rng = Composer(pages, hands, None, side=192), np.random.default_rng(0)
    crops = [composer(rng) for _ in range(250)]
    assert {(rgb.shape, rgb.dtype.name, target.shape) for rgb, target in crops} == {
        ((192, 192, 3), "uint8", (192, 192))
    }
    assert set(np.unique([target for _, target in crops])) == {BLANK, UNKNOWN, WRITTEN, DECOY}
    assert 0.4 < np.mean([(target == WRITTEN).any() for _, target in crops]) < 0.85


def test_a_seed_repeats_its_crop(pages):
    composer = Composer(pages, None, None, side=128)
    first, again, other = (composer(np.random.default_rng(seed))[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("kept", [[0], [2], [3]], ids=["clean", "marked", "manuscript"])
def test_one_page_of_any_kind_is_enough(pages, kept):
    composer, rng = Composer([pages[n] for n in kept], None, None, side=128), np.random.default_rng(0)
    assert any((composer(rng)[1] == WRITTEN).any() for _ in range(30))


def test_pages_set_aside_are_not_learnt_from(pages):
    with pytest.raises(IiifwrError, match="needs clean pages"):
        Composer([replace(page, split="calibration") for page in pages], None, None)


def test_a_detectors_false_hits_on_clean_pages_become_hard_spots(pages):
    class Jumpy:
        def detect(self, image):
            return Detection(0.9, (Mark(Box(100, 200, 20, 40), 0.9),))

    composer = Composer(pages, None, None)
    composer.learn_from(Jumpy())
    assert [(leaf.page, tuple(spot)) for leaf, spot in composer.hard] == [(page, (110, 220)) for page in pages[:2]]


def test_a_faint_speck_of_a_mark_is_not_demanded():
    for strength, code in ((1, WRITTEN), (0.1, UNKNOWN)):
        page = np.full((200, 200, 3), PAPER, np.uint8)
        canvas = Canvas(Chance(0), page, np.zeros((200, 200), np.uint8), np.ones((200, 200), np.uint8), 1)
        canvas.lay(np.ones((2, 20), np.float32), BLACK, strength, "free", turn=0, written=True)
        assert canvas.target.max() == code


def test_a_box_labels_its_ink_and_lets_it_be_lifted(pages):
    leaf = read_leaf(pages[2])
    found = Box(*cv2.boundingRect((leaf.target == WRITTEN).astype(np.uint8)))
    assert found.overlap(Box(*(side * LEAF_HEIGHT / 600 for side in NOTE))) > 0.7
    assert [mark.max() for mark in lone_marks(leaf)] == [1]


@pytest.mark.parametrize("draw", [pen.shelfmark, pen.sign, pen.manicule, pen.scribble, pen.bracket])
def test_the_target_covers_what_was_written_and_keeps_off_the_print(draw):
    for seed in range(10):
        page, chance = printed_page(height=420), Chance(seed)
        canvas = Canvas(chance, page.copy(), np.zeros((420, 420), np.uint8), np.ones((420, 420), np.uint8), 1)
        canvas.lay(draw(chance), BLACK, 1, "free", turn=5, written=True)
        new_ink, written = (page.astype(int) - canvas.image).max(2) > 70, canvas.target != BLANK
        assert new_ink.any()
        assert written[new_ink].all()
        assert (page[written] != PAPER).any(1).mean() < 0.1


def test_nothing_is_written_off_the_leaf():
    page, chance = printed_page(height=420), Chance(0)
    canvas = Canvas(chance, page.copy(), np.zeros((420, 420), np.uint8), np.zeros((420, 420), np.uint8), 1)
    canvas.lay(pen.shelfmark(chance), BLACK, 1, "free", turn=0, written=True)
    assert np.array_equal(canvas.image, page)
