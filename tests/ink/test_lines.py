import numpy as np
import pytest

from iiifwr.ink import cut_ink, find_lines, find_tilt, levelled, numbered_ink
from tests.writer_sets import TEXTS, cut_out, write_page

PAGE, LINES = write_page("Chloé", 0, TEXTS * 2)


def turned(page, degrees):
    return 235 - levelled(235 - page[..., 0], -degrees)[0]


@pytest.mark.parametrize("degrees", [0, -4, 6])
def test_lines_are_found_on_a_skewed_page(degrees):
    assert find_lines(cut_ink(turned(PAGE, degrees))).count == len(LINES)


def test_a_line_ends_at_its_column():
    assert find_lines(cut_ink(np.hstack([PAGE, PAGE]))).count == 2 * len(LINES)


@pytest.mark.parametrize("lines", [(), LINES], ids=["found", "from a layout"])
def test_each_pixel_is_numbered_by_its_line(lines):
    numbers, box = numbered_ink(PAGE, lines)
    for number, line in enumerate(LINES, 1):
        middle = box.y + np.nonzero(numbers == number)[0].mean() * box.h / len(numbers)
        assert middle == pytest.approx(line.box.y + line.box.h / 2, abs=8)


@pytest.mark.parametrize("degrees", [0, 3, -12, 25, 90, 84])
@pytest.mark.parametrize("image", [PAGE, cut_out(PAGE, LINES[0].box)], ids=["page", "line"])
def test_the_tilt_is_found(image, degrees):
    assert find_tilt(cut_ink(turned(image, degrees), 15).pixels, 15) == pytest.approx(degrees, abs=1)


def test_levelling_says_where_each_point_was():
    ink = np.zeros((80, 200), np.uint8)
    ink[19:22, 149:152] = 255
    level, back = levelled(ink, 20)
    assert back @ [*np.argwhere(level > 127).mean(0)[::-1], 1] == pytest.approx([150, 20], abs=0.5)
