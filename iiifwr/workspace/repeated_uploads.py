"""What an upload repeats of earlier ones. People drop a folder again once they have added to it."""

import filecmp
import shutil
from collections.abc import Iterator
from pathlib import Path

from iiifwr.file_types import stood_for
from iiifwr.harvest.files import type_of_path
from iiifwr.images import listed_folders

Sizes = dict[Path, int]
"""Of the files that hold pages, by their paths within a folder."""


def join_earlier(new: Path, earlier: list[Path]) -> list[Path]:
    """Take out of the folder `new` what the `earlier` ones hold, and return those that do hold some of it."""
    held = {folder: sizes for top in earlier for folder, sizes in _folders(top).items()}
    homes = list(_join(new, _folders(new), held))
    return [top for top in earlier if any(home.is_relative_to(top) for home in homes)]


def has_pages(folder: Path) -> bool:
    return bool(_folders(folder))


def _join(folder: Path, own: dict[Path, Sizes], held: dict[Path, Sizes]) -> Iterator[Path]:
    """A folder joins one whose pages it has, or that has its pages. A PDF or zip is known under any name."""
    if folder not in own:
        return
    if home := next((other for other in held if _is_one(folder, own[folder], other, held[other])), None):
        for file in [each for each in folder.rglob("*") if each.is_file()]:
            place = home / file.relative_to(folder)
            if not (place.exists() and filecmp.cmp(file, place, shallow=False)):  # No page differs, but its layout may.
                place.parent.mkdir(parents=True, exist_ok=True)
                file.replace(place)
        shutil.rmtree(folder)
        yield home
        return
    kinds = {path: type_of_path(path) for path in folder.iterdir() if path.is_file()}
    if "mets" in kinds.values():  # It needs the files below it where they are.
        return
    for path in (path for path, kind in kinds.items() if kind in ("pdf", "zip")):
        size = path.stat().st_size
        others = (other / name for other, sizes in held.items() for name in sizes if sizes[name] == size)
        if twin := next((other for other in others if filecmp.cmp(path, other, shallow=False)), None):
            path.unlink()
            yield twin
    for inner in [path for path in folder.iterdir() if path.is_dir()]:
        yield from _join(inner, own, held)


def _is_one(folder: Path, sizes: Sizes, other: Path, others: Sizes) -> bool:
    fewer, more = sorted((sizes, others), key=len)
    return fewer.items() <= more.items() and all(filecmp.cmp(folder / n, other / n, shallow=False) for n in fewer)


def _folders(top: Path) -> dict[Path, Sizes]:
    """Those with pages in or below them."""
    found: dict[Path, Sizes] = {}
    for path in (folder / name for folder, names, _ in listed_folders(top) for name in names):
        if type_of_path(path) in ("image", "pdf", "zip", "unread") and not stood_for(path.name):
            for folder in path.parents[: len(path.relative_to(top).parts)]:
                found.setdefault(folder, {})[path.relative_to(folder)] = path.stat().st_size
    return found
