"""Grouping a page's lines into passages."""

from collections.abc import Sequence

from iiifwr.geometry import Box

PASSAGE_LINES = 4
"""Where retrieval becomes reliable, and short enough to hold one hand."""
WIDEST_GAP = 2
"""Between two lines of a passage, in heights of a line."""


def group_passages(lines: Sequence[Box]) -> list[list[int]]:
    """Indexes of lines that follow one another down a column, about four to a passage."""
    columns: list[list[int]] = []
    for number in sorted(range(len(lines)), key=lambda n: lines[n].y + lines[n].h / 2):
        line = lines[number]
        # A short line or a piece of one must not end its column, so the last few lines count together.
        ends = [Box.around(lines[n] for n in column[-PASSAGE_LINES:]) for column in columns]
        shared = [_shared_width(end, line) for end in ends]
        if max(shared, default=0) > 0:
            columns[shared.index(max(shared))].append(number)
        else:
            columns.append([number])
    passages = []
    for column in columns:
        count = max(1, round(len(column) / PASSAGE_LINES))
        passages += [column[len(column) * n // count : len(column) * (n + 1) // count] for n in range(count)]
    return passages


def _shared_width(above: Box, line: Box) -> float:
    """How well `line` continues the lines above it; 0 when it is too far below or mostly beside them."""
    shared = min(above.right, line.right) - max(above.x, line.x)
    near = line.y - above.bottom <= WIDEST_GAP * line.h
    return shared if near and shared > min(above.w, line.w) / 2 else 0
