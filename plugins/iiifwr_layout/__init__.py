"""Readers of ALTO and PAGE layout files."""

from collections.abc import Iterable

from iiifwr.plugin import Layout, LayoutReader, hookimpl


class AltoReader:
    name = "alto"
    summary = "ALTO 1 to 4, in pixel, mm10 or inch1200."

    def read(self, data: bytes) -> Layout | None:
        from iiifwr_layout.alto import read_alto

        return read_alto(data)


class PageReader:
    name = "page"
    summary = "PAGE XML, schemas of 2009 to 2019."

    def read(self, data: bytes) -> Layout | None:
        from iiifwr_layout.page import read_page

        return read_page(data)


@hookimpl
def register_layout_readers() -> Iterable[LayoutReader]:
    return [AltoReader(), PageReader()]
