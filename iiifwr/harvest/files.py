"""Local files that a source names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO
from urllib.parse import unquote
from urllib.request import url2pathname

from iiifwr.errors import IiifwrError
from iiifwr.file_types import OPENING, FileType, file_type

UNKNOWN_SIZE = (1000, 1400)
"""The canvas of an image that cannot be measured."""


def file_version(path: str) -> str:
    """Changes when the file does; "" for one that is missing."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each of 10,000 pages costs more than the call)
    except (OSError, ValueError):
        return ""
    return f"{status.st_size}-{status.st_mtime_ns}"


@contextmanager
def opened_file(path: Path) -> Iterator[IO[bytes]]:
    try:
        if not path.is_file():
            raise IiifwrError(f"{path} does not exist, or is not a file. Check its name.")
        with path.open("rb") as file:
            yield file
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise IiifwrError(f"{path} cannot be read: {cause}. Check its name and permissions.") from None


def read_opening(path: Path) -> bytes:
    with opened_file(path) as file:
        return file.read(OPENING)


def type_of_path(path: Path) -> FileType:
    return file_type(path.name, partial(read_opening, path))


def printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def name_in(url: str) -> str:
    """What to call a linked file."""
    return printable(unquote(url.partition("?")[0].rstrip("/").rpartition("/")[2]))


def named_path(name: str, folder: Path) -> Path:
    """The absolute path for a path or a file: URL, relative to `folder`."""
    if name.lower().startswith("file:"):
        name = url2pathname(name[len("file:") :].removeprefix("//localhost").removeprefix("//"))
    return Path(os.path.normpath(folder / os.path.expanduser(name)))  # noqa: PTH111 (this one never raises)


def referenced_file(reference: str, document: str) -> str:
    """The file that a local document names, whether or not it escapes the name as a URL would."""
    folder = Path(document).parent
    path = str(named_path(reference, folder))
    return str(named_path(unquote(reference), folder)) if "%" in reference and not file_version(path) else path
