import numpy as np

from iiifwr.analyse.heat import Heat
from iiifwr.geometry import Box

CANVAS = Box(0, 0, 1000, 2000)


def hot_corner():
    cells = np.zeros((20, 10), np.uint8)
    cells[:5, 5:] = 255
    return cells


def test_the_heat_under_a_box_is_that_of_its_place_on_the_canvas():
    under = Heat.of(hot_corner(), CANVAS, CANVAS).under(Box(250, 0, 500, 400), 100, 80)
    assert under.shape == (80, 100)
    assert under[:, :38].max() == 0 and under[:, 62:].min() > 200
    assert abs(np.argmax(under[40] > 120) - 50) <= 1


def test_heat_of_an_image_that_covers_part_of_the_canvas_lands_on_that_part():
    heat = Heat.of(hot_corner(), Box(0, 1000, 500, 1000), CANVAS)
    assert heat.under(Box(300, 1050, 150, 150), 10, 10).min() > 200
    assert heat.under(Box(0, 1050, 150, 150), 10, 10) is None


def test_there_is_no_mask_where_the_detector_saw_nothing():
    assert Heat.of(hot_corner(), CANVAS, CANVAS).under(Box(0, 1500, 400, 400), 40, 40) is None
