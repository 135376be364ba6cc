from dataclasses import replace

import numpy as np
import pytest

from iiifwr.corpus.writers import Scan, WriterPage
from iiifwr.corpus.writers.cuttings import cut_page
from iiifwr.corpus.writers.gaps import words_at_gaps
from iiifwr.plugin import Word
from tests.writer_sets import STYLES, TEXTS, cut_out, write_page


def page_of(image, lines):
    return WriterPage("p", "w", "", "", lambda: Scan(image, tuple(lines)))


@pytest.mark.parametrize("writer", STYLES)
def test_words_cut_at_gaps_are_those_in_the_boxes(writer):
    image, lines = write_page(writer, 0)
    boxed = cut_page(page_of(image, lines), short_lines=True, words=True).words
    whole_lines = [replace(line, words=(Word(line.box, line.text),)) for line in lines]
    gapped = cut_page(page_of(image, whole_lines), short_lines=True, words=True).words
    assert [word.text for word in boxed] == [word.text for word in gapped] == " ".join(TEXTS).split()
    assert [word.ink.sum() for word in gapped] == pytest.approx([word.ink.sum() for word in boxed], rel=0.02)
    assert {word.at_gaps for word in boxed} == {False} != {word.at_gaps for word in gapped}


@pytest.fixture
def line():
    image, lines = write_page("Anna", 0, ["of minimumminimum wine"])
    return np.uint8(cut_out(image, lines[0].box)[..., 0] < 128)


@pytest.mark.parametrize(
    "text", ["", "of", "of minimumminimumwine", "of minimum minimum wine", "minimumminimum of wine"]
)
def test_a_line_whose_gaps_do_not_fit_its_text_gives_no_words(line, text):
    assert words_at_gaps(line, text) == []


def test_a_right_to_left_line_begins_on_the_right(line):
    words = ["كتاب", "والمستشرقونهما", "في"]
    assert [text for _, text in words_at_gaps(line, " ".join(words))] == words[::-1]


def test_short_lines_are_left_out_unless_asked_for_or_alone():
    image, lines = write_page("Anna", 0, ["of", "minimum minimum minimum", "minimum minimum minimum"])
    assert [len(line.text) for line in cut_page(page_of(image, lines), 1).lines] == [23]
    assert len(cut_page(page_of(image, lines), short_lines=True).lines) == 3
    assert [line.text for line in cut_page(page_of(image, lines[:1])).lines] == ["of"]
