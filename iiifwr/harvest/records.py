"""Books and pages as their sources describe them. All of these are plain JSON when stored."""

from dataclasses import dataclass, field
from typing import Any

from iiifwr.geometry import Box


@dataclass(frozen=True)
class Picture:
    """One image painted on a canvas."""

    location: str
    """The plain image: a URL, or the absolute path of a file."""
    target: Box
    """The part of the canvas that it covers."""
    local: bool = False
    """Only a local source can set this; nothing else is ever read from disk."""
    service: dict[str, Any] | None = None
    width: int | None = None
    height: int | None = None
    version: str = ""
    """What else shows a rescan: a file's size and time of change."""
    region: str = "full"
    """The part of the image that is painted, as the Image API writes it."""
    rotation: int = 0
    """Degrees clockwise by which it is turned before it is painted: 0, 90, 180 or 270."""


@dataclass(frozen=True)
class Page:
    """A canvas with an image."""

    canvas: str
    """The canvas id as written; for a folder, the file's name. Unique within its book."""
    label: str
    width: float
    height: float
    pictures: tuple[Picture, ...]
    layout: str | None = None
    """The ALTO or PAGE file: a URL, or an absolute path."""
    layout_version: str = ""

    @property
    def frame(self) -> Box:
        return Box(0, 0, self.width, self.height)


@dataclass(frozen=True)
class Book:
    """One manifest or one folder."""

    source: str
    """Its identity: the manifest's URL, or an absolute path."""
    label: str
    pages: tuple[Page, ...]
    manifest: dict[str, Any]
    """Valid Presentation 3, with all canvases. A local picture's body has no usable id until a server gives it one."""
    metadata: dict[str, str] = field(default_factory=dict)
    """Plain text by label, for grouping."""
    attribution: str = ""
    rights: str = ""
    collections: tuple[str, ...] = ()
    """Labels of the collections that it was reached through."""


@dataclass(frozen=True)
class Failure:
    """A manifest, collection or folder that could not be read."""

    source: str
    label: str
    cause: str
    collections: tuple[str, ...] = ()
    origin: str = ""
    """The source that the user named, through which it was reached."""
