import cv2
import numpy as np
import pytest

from iiifwr.plugin import Box
from iiifwr_heatmap.leaf import find_leaf
from tests.marked_pages import PAPER, printed_page


def framed(page, colour):
    return cv2.copyMakeBorder(page, 150, 150, 200, 200, cv2.BORDER_CONSTANT, value=colour)


def test_a_page_and_an_opening_are_as_high_as_their_leaf():
    page = printed_page()
    assert find_leaf(page) == (Box(0, 0, 420, 600), 600)
    assert find_leaf(np.hstack([page, page])) == (Box(0, 0, 840, 600), 600)


@pytest.mark.parametrize("colour", [(0, 0, 0), (128, 128, 128), (140, 90, 50), (255, 255, 255)])
def test_a_wide_border_is_cut_off(colour):
    searched, height = find_leaf(framed(printed_page(), colour))
    assert searched.overlap(Box(200, 150, 420, 600)) > 0.85
    assert height == pytest.approx(600, rel=0.12)


def test_a_white_border_around_pale_paper_does_not_shrink_the_leaf():
    pale = np.where(printed_page() == PAPER, 240, printed_page()).astype(np.uint8)
    assert find_leaf(framed(pale, (255, 255, 255)))[1] == pytest.approx(600, rel=0.12)


def test_margins_around_a_dark_plate_are_searched_when_written_on():
    page = np.full((900, 700, 3), PAPER, np.uint8)
    page[150:750, 130:570] = 110
    cv2.putText(page, "ex libris", (20, 860), cv2.FONT_HERSHEY_SIMPLEX, 1, (150, 140, 130), 2)
    searched, _ = find_leaf(page)
    assert searched.x <= 22
    assert searched.bottom >= 860
