"""From an image to its ink at a standard script size, and from ink to lines."""

from iiifwr.ink.cutting import STORED_PERIOD, Ink, cut_ink
from iiifwr.ink.lines import LineMap, find_lines, layout_lines, layout_mask
from iiifwr.ink.numbering import numbered_ink
from iiifwr.ink.paper import flatten, resized
from iiifwr.ink.size import stroke_period
from iiifwr.ink.tilt import find_tilt, levelled

__all__ = [
    "STORED_PERIOD",
    "Ink",
    "LineMap",
    "cut_ink",
    "find_lines",
    "find_tilt",
    "flatten",
    "layout_lines",
    "layout_mask",
    "levelled",
    "numbered_ink",
    "resized",
    "stroke_period",
]
