"""TEI P5: a book's marks as zones of its facsimile, each with a division that holds what is known of it."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, BinaryIO

from lxml import etree

from iiifwr.plugin import Author, BookCount, MarkedPage, Selection, StoredMark, is_url, printable
from iiifwr_exports.descriptions import form_and_role
from iiifwr_exports.elements import add, root_element

NAMESPACE = "http://www.tei-c.org/ns/1.0"
_ID, _LANG = (f"{{http://www.w3.org/XML/1998/namespace}}{name}" for name in ("id", "lang"))
_CERT = {"certain": "high", "probable": "medium", "possible": "low", None: "unknown"}
_IMAGE_HEIGHT = 2000


def write(selection: Selection, file: BinaryIO) -> None:
    """One book is a `TEI` document, and several are a `teiCorpus` of those that have marks."""
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    is_corpus, is_empty = len(selection.books) > 1, True
    if is_corpus:
        header = _bare_header(root_element(NAMESPACE, "TEI"), selection.caveat)
        file.write(f'<teiCorpus xmlns="{NAMESPACE}">\n'.encode() + _bytes(header))
    for _, found in groupby(selection.marked_pages(), lambda each: each[0].key):
        books, pages = zip(*found, strict=True)
        file.write(_bytes(_Document(selection, books[0], pages).root))
        is_empty = False
    if is_empty:
        _bare_header(root := root_element(NAMESPACE, "TEI"), selection.caveat)
        add(add(add(root, "text"), "body"), "p")
        file.write(_bytes(root))
    if is_corpus:
        file.write(b"</teiCorpus>\n")


class _Document:
    def __init__(self, selection: Selection, book: BookCount, pages: Sequence[MarkedPage]) -> None:
        self._selection, self._book, self._ids = selection, book, dict[tuple[str, object], str]()
        self.root = root_element(NAMESPACE, "TEI")
        header = add(self.root, "teiHeader")
        described = _file_description(header, f"Marks in {book.label}", selection.caveat)
        self._titles, self._copy = described[0], add(add(described, "sourceDesc"), "msDesc")
        self._describe_copy({said.hand for page in pages for said in page.attributions if said.marks})
        self._changes = add(header, "revisionDesc")
        facsimile, body = add(self.root, "facsimile"), add(add(self.root, "text"), "body")
        for page in pages:
            self._page(facsimile, body, page)
        if not len(self._changes):
            header.remove(self._changes)

    def _describe_copy(self, hand_ids: set[str]) -> None:
        book, identifier = self._book, add(self._copy, "msIdentifier")
        if book.shelfmark:
            add(identifier, "idno", book.shelfmark, type="shelfmark")
        add(identifier, "msName", book.label)
        numbers = {"iiifwr": book.key, "record": book.record_number, "URI": book.source if is_url(book.source) else ""}
        for kind, number in numbers.items():
            if number:
                add(add(identifier, "altIdentifier"), "idno", number, type=kind)
        if hands := [hand for hand, _ in self._selection.hands if hand.id in hand_ids]:
            listed = add(add(self._copy, "physDesc"), "handDesc")
            for hand in hands:
                note = add(listed, "handNote", **{_ID: self._id("hand", hand.id)})
                add(note, "name", hand.name, **({"ref": hand.authority} if is_url(hand.authority) else {}))
                if hand.notes:
                    add(note, "note", hand.notes)
        if book.date:
            add(add(add(self._copy, "history"), "origin"), "origDate", book.date)
        if terms := [text for text in (book.attribution, book.rights) if text]:
            availability = add(add(add(self._copy, "additional"), "adminInfo"), "availability")
            for text in terms:
                add(availability, "p", text)

    def _page(self, facsimile: Any, body: Any, page: MarkedPage) -> None:
        links, (_, _, width, height) = self._selection.addresses, page.frame.whole()
        name = self._id("page", page.position + 1)
        surface = add(facsimile, "surface", n=page.label, ulx=0, uly=0, lrx=width, lry=height, **{_ID: name})
        surface.set("sameAs", printable(links.canvas(page)).replace(" ", "%20"))
        add(surface, "graphic", url=links.image(page.id, _IMAGE_HEIGHT))
        division = add(body, "div", type="page", n=page.label)
        add(division, "pb", n=page.label, facs=f"#{name}")
        for mark in page.marks:
            x, y, w, h = mark.box.whole()
            zone = add(surface, "zone", ulx=x, uly=y, lrx=x + w, lry=y + h, **{_ID: self._id("zone", mark.id)})
            if mark.outline:
                zone.set("points", " ".join(f"{round(x)},{round(y)}" for x, y in mark.outline))
            self._mark(division, page, mark)

    def _mark(self, parent: Any, page: MarkedPage, mark: StoredMark) -> None:
        def credit(name: str) -> dict[str, str]:
            author = mark.author_of(name)
            return self._credit(author) if author else self._guess(page)

        known = {_ID: self._id("mark", mark.id), "facs": f"#{self._id('zone', mark.id)}", **credit("verdict")}
        division = add(parent, "div", type="mark", subtype="confirmed" if mark.who else "predicted", **known)
        attributions = page.attributions_of(mark)
        if mark.transcription:
            written = credit("transcription") | ({_LANG: mark.language} if mark.language else {})
            if [said.certainty for said in attributions] == ["certain"]:  # `hand` itself leaves no room for doubt
                written["hand"] = f"#{self._id('hand', attributions[0].hand)}"
            first, *lines = mark.transcription.splitlines()
            text = add(add(division, "ab", type="transcription"), "add", first, **written)
            for line in lines:
                add(text, "lb").tail = printable(line)
        if mark.passage:
            add(add(division, "ab", type="passage"), "quote", mark.passage, **credit("passage"))
        form, role = form_and_role(mark, guesses=not self._selection.confirmed_only)
        notes = [("form", "form", form), ("role", "role", role), ("comment", "note", mark.note)]
        notes += [(name, name, words) for name, words in mark.particulars.items()]
        for kind, name, words in [*notes, *(("tag", "tags", tag) for tag in mark.tags)]:
            if words:
                add(division, "note", words, type=kind, **credit(name))
        if mark.score is not None:
            add(division, "note", f"{mark.score:.4f}", type="score", **self._guess(page))
        for said in attributions:
            hand = {"corresp": f"#{self._id('hand', said.hand)}", "cert": _CERT[said.certainty]}
            note = add(division, "note", type="attribution", **hand, **self._credit(Author(said.who, said.at)))
            add(note, "name", said.name)
            opinions = [("opinion", words) for words in said.opinions]
            for name, words in (("certainty", said.standing), ("reason", said.reason), *opinions):
                if words:
                    author = said.authors.get(name)
                    add(note, "seg", words, type=name, **(self._credit(author) if author else {}))

    def _credit(self, author: Author) -> dict[str, str]:
        who = self._responsible("persName", author.who, "Marked, transcribed or attributed by")
        if ("change", author) not in self._ids:
            name = self._ids["change", author] = self._id("change", len(self._ids))
            words = f"Imported from {author.source}" if author.source else None
            add(self._changes, "change", words, who=who, **{_ID: name}, **({"when": author.at} if author.at else {}))
        return {"resp": who, "change": f"#{self._ids['change', author]}"}

    def _guess(self, page: MarkedPage) -> dict[str, str]:
        model = self._selection.detectors.get(page.detector)
        name = f"iiifwr {model.name} {model.hash}" if model else "iiifwr"
        return {"resp": self._responsible("name", name, "Predicted, and not confirmed, by the software")}

    def _responsible(self, element: str, name: str, what: str) -> str:
        if (element, name) not in self._ids:
            self._ids[element, name] = self._id("resp", len(self._ids))
            statement = add(self._titles, "respStmt", **{_ID: self._ids[element, name]})
            add(statement, "resp", what)
            add(statement, element, name)
        return f"#{self._ids[element, name]}"

    def _id(self, kind: str, name: object) -> str:
        """Unique in a corpus too."""
        return f"{kind}-{self._book.key}-{name}"


def _file_description(header: Any, title: str, caveat: str) -> Any:
    described = add(header, "fileDesc")
    add(add(described, "titleStmt"), "title", title)
    add(add(described, "publicationStmt"), "p", f"Exported from iiifwr. {caveat}".strip())
    return described


def _bare_header(root: Any, caveat: str) -> Any:
    header = add(root, "teiHeader")
    add(add(_file_description(header, "Marks in printed books", caveat), "sourceDesc"), "p", "Scans of the books.")
    return header


def _bytes(element: Any) -> bytes:
    """Indented, but not within a transcription, where a space would be part of the text."""
    for written in element.iter(f"{{{NAMESPACE}}}add"):
        written.text = written.text or ""
    return bytes(etree.tostring(element, encoding="UTF-8", pretty_print=True))
