"""What an exporter is."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO

from iiifwr.geometry import Box

if TYPE_CHECKING:
    from iiifwr.exchange.selection import Selection


@dataclass(frozen=True)
class Exporter:
    """Writes a selection of a workspace's books as one file."""

    name: str
    summary: str
    suffix: str
    write: Callable[[Selection, BinaryIO], None]


@dataclass(frozen=True)
class PageImage:
    jpeg: bytes
    frame: Box
    """Its size in pixels. It covers the whole canvas."""
