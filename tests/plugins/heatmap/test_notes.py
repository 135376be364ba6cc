import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from iiifwr.plugin import Box
from iiifwr_heatmap.notes import MOST, find_notes


def heat(*boxes, logit=6):
    logits = np.full((100, 80), -8, np.float32)
    for x, y, w, h in boxes:
        logits[y : y + h, x : x + w] = logit
    return logits


def test_a_clean_map_has_no_notes():
    assert find_notes(heat()) == []


def test_words_and_lines_that_lie_together_are_one_note():
    words = [(10, 20, 6, 3), (19, 20, 8, 3), (10, 25, 12, 3)]
    assert [note.box for note in find_notes(heat(*words))] == [Box(10, 20, 17, 8)]


def test_notes_apart_stay_apart_and_the_strongest_comes_first():
    logits = np.maximum(heat((5, 5, 6, 4), logit=2), heat((5, 40, 6, 4)))
    assert [(note.box, note.logit) for note in find_notes(logits)] == [(Box(5, 40, 6, 4), 6), (Box(5, 5, 6, 4), 2)]


def test_a_doubtful_note_is_still_outlined():
    assert [note.box for note in find_notes(heat((30, 30, 5, 4), logit=-1.5))] == [Box(30, 30, 5, 4)]


def test_doubt_around_a_note_does_not_widen_it():
    logits = np.maximum(heat((0, 0, 60, 60), logit=-1), heat((30, 30, 5, 4)))
    assert [note.box.overlap(Box(30, 30, 5, 4)) > 0.45 for note in find_notes(logits)] == [True]


def test_candidates_are_limited():
    assert len(find_notes(heat(*[(x, y, 3, 3) for x in range(0, 80, 9) for y in range(0, 100, 8)]))) == MOST


@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2, max_side=20), elements=st.integers(-12, 12)))
def test_every_note_holds_its_peak_and_lies_in_the_map(logits):
    for note in find_notes(logits):
        row, column = note.peak
        assert Box(column, row, 1, 1).within(note.box).area == 1
        assert note.box.within(Box(0, 0, *logits.shape[::-1])) == note.box
