"""Files in folders, on disk or in a zip, behind one face."""

import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath

from iiifwr.errors import IiifwrError
from iiifwr.file_types import OPENING, FileType, file_type
from iiifwr.harvest.contents import UNREADABLE, image_contents
from iiifwr.harvest.documents import read_file
from iiifwr.harvest.fetcher import MAX_DOCUMENT_BYTES, MAX_IMAGE_BYTES
from iiifwr.harvest.files import file_version, read_opening
from iiifwr.harvest.zips import opened_zip
from iiifwr.images import image_size, is_hidden, listed_folders, natural_order
from iiifwr.records.files import Contents, Leaf
from iiifwr.urls import is_url


@dataclass(frozen=True)
class File:
    """Where a file is, in the terms of a `Picture`."""

    location: str
    version: str
    part: str = ""


class Tree(ABC):
    top: PurePath

    @abstractmethod
    def folders(self, top: PurePath) -> Iterator[tuple[PurePath, list[str], OSError | None]]:
        """As `listed_folders`."""

    @abstractmethod
    def names_in(self, folder: PurePath) -> list[str]:
        """Its files; none where there is no such folder."""

    @abstractmethod
    def file(self, path: PurePath) -> File:
        """With no version if it is missing."""

    @abstractmethod
    def source_of(self, path: PurePath) -> str: ...

    @abstractmethod
    def read(self, path: PurePath) -> bytes: ...

    @abstractmethod
    def opening(self, path: PurePath) -> bytes: ...

    @abstractmethod
    def _contents(self, path: PurePath) -> Contents: ...

    def contents(self, path: PurePath) -> Contents:
        """Of an image file."""
        try:
            return self._contents(path)
        except IiifwrError:
            return UNREADABLE

    def type_of(self, folder: PurePath, name: str) -> FileType:
        return file_type(name, lambda: self.opening(folder / name))


class Disk(Tree):
    def __init__(self, top: Path) -> None:
        self.top = top

    def folders(self, top: PurePath) -> Iterator[tuple[PurePath, list[str], OSError | None]]:
        return listed_folders(Path(top))

    def names_in(self, folder: PurePath) -> list[str]:
        try:
            return sorted(name for name in os.listdir(folder) if not is_hidden(name))  # noqa: PTH208
        except OSError:
            return []

    def file(self, path: PurePath) -> File:
        return File(str(path), file_version(str(path)))

    def source_of(self, path: PurePath) -> str:
        return str(path)

    def read(self, path: PurePath) -> bytes:
        return read_file(Path(path))

    def opening(self, path: PurePath) -> bytes:
        try:
            return read_opening(Path(path))
        except IiifwrError:
            return b""

    def _contents(self, path: PurePath) -> Contents:
        return image_contents(Path(path))


class Zipped(Tree):
    """`top` is the folder that holds all of the zip's files, under the name of the zip."""

    def __init__(self, file: File, path: Path, name: str) -> None:
        self._file, self._zip = file, opened_zip(path, file.location)
        self.top = PurePosixPath("/", name.replace("/", " ").strip(". ") or "zip")
        members = [each for each in map(PurePosixPath, self._zip.members) if not any(map(is_hidden, each.parts))]
        self._wrapper = PurePosixPath(posixpath.commonpath([str(member.parent) for member in members] or [""]))
        self._names: dict[PurePath, list[str]] = {}
        for member in sorted(members, key=lambda each: natural_order(each.name)):
            self._names.setdefault(self.top / member.parent.relative_to(self._wrapper), []).append(member.name)

    def folders(self, top: PurePath) -> Iterator[tuple[PurePath, list[str], OSError | None]]:
        inside = (folder for folder in self._names if folder.is_relative_to(top))
        for folder in sorted(inside, key=lambda folder: list(map(natural_order, folder.parts))):
            yield folder, self._names[folder], None

    def names_in(self, folder: PurePath) -> list[str]:
        return self._names.get(folder, [])

    def file(self, path: PurePath) -> File:
        member = self._member(path)
        version = self._zip.version(member)
        # A download is found again by the version of the whole.
        return File(self._file.location, version and (self._file.version if self._is_linked else version), member)

    def source_of(self, path: PurePath) -> str:
        inner = path.relative_to(self.top)
        if self._is_linked:
            return f"{self._file.location}#{inner}" if inner.parts else self._file.location
        return str(Path(self._file.location, *inner.parts))

    def read(self, path: PurePath) -> bytes:
        return self._zip.read(self._member(path), MAX_DOCUMENT_BYTES)

    def opening(self, path: PurePath) -> bytes:
        try:
            return self._zip.opening(self._member(path), OPENING)
        except IiifwrError:
            return b"\0"

    def _contents(self, path: PurePath) -> Contents:
        return Contents((Leaf("", image_size(self._zip.read(self._member(path), MAX_IMAGE_BYTES))),))

    def _member(self, path: PurePath) -> str:
        return str(self._wrapper / path.relative_to(self.top)) if path.is_relative_to(self.top) else f"/{path.name}"

    @property
    def _is_linked(self) -> bool:
        return is_url(self._file.location)
