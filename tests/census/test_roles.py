import pytest

from iiifwr.census.roles import Habits, PlacedMark, recurring_slots, role_of
from iiifwr.geometry import Box

SMALL, LINE, MARGIN = Box(0.1, 0.3, 0.2, 0.05), Box(0.2, 0.3, 0.6, 0.06), Box(0.82, 0.3, 0.15, 0.3)
AT_THE_FOOT = Box(0.47, 0.93, 0.05, 0.03)


def guess_roles(marks, pages):
    return {mark.id: role_of(mark, Habits(pages, recurring_slots(marks))) for mark in marks}


@pytest.mark.parametrize(
    ("position", "box", "tags", "role"),
    [
        (1, SMALL, (), "library"),
        (199, SMALL, (), "library"),
        (100, SMALL, (), "note"),
        (4, LINE, (), "ownership"),
        (100, LINE, (), "note"),
        (4, MARGIN, (), "note"),
        (1, Box(0.1, 0.1, 0.8, 0.7), (), "note"),
        (100, Box(0.9, 0.03, 0.06, 0.03), (), "library"),
        (100, AT_THE_FOOT, (), "note"),
        (1, SMALL, ("stamp", "manicule"), "note"),
        (100, MARGIN, ("Latin", "bookplate"), "ownership"),
        (1, SMALL, ("Latin",), "library"),
    ],
)
def test_place_size_and_tags_decide(position, box, tags, role):
    assert guess_roles([PlacedMark("m", position, box, tags)], 200) == {"m": role}


def test_a_small_mark_that_recurs_at_the_foot_is_a_leaf_number():
    marks = [PlacedMark(f"m{n}", n, AT_THE_FOOT) for n in range(50, 60, 2)]
    assert set(guess_roles(marks, 200).values()) == {"library"}


def test_the_second_page_of_a_short_excerpt_is_no_flyleaf():
    assert guess_roles([PlacedMark("m", 1, SMALL), PlacedMark("n", 5, SMALL)], 6) == {"m": "note", "n": "note"}
