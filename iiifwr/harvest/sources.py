"""From what a user names to books: following lists and collections, with hosts in parallel."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePath

from iiifwr.errors import IiifwrError, RunError, cause_of
from iiifwr.file_types import check_type, content_type, stem_of
from iiifwr.harvest import replies
from iiifwr.harvest.canvases import layout_link, paintings_of
from iiifwr.harvest.copy_names import family_of
from iiifwr.harvest.documents import (
    further_page,
    is_unread,
    kind_of,
    members_of,
    opening_character,
    parse_json,
    read_file,
)
from iiifwr.harvest.downloads import version_in
from iiifwr.harvest.fetcher import Fetcher
from iiifwr.harvest.files import file_version, name_in, printable, read_opening, referenced_file, type_of_path
from iiifwr.harvest.folders import Folders, holds_pages
from iiifwr.harvest.link_patterns import led_to
from iiifwr.harvest.links import canonical
from iiifwr.harvest.listings import of_a_part, together
from iiifwr.harvest.lists import Entry, read_list
from iiifwr.harvest.manifests import read_book
from iiifwr.harvest.mets import Mets, parse_mets
from iiifwr.harvest.mets_books import as_collection, linked_urls, local_images, read_mets
from iiifwr.harvest.mets_files import Places
from iiifwr.harvest.pictures import measure
from iiifwr.harvest.sequences import contents_of, load_part
from iiifwr.harvest.service import image_service
from iiifwr.harvest.trees import Disk
from iiifwr.harvest.unread import Unread
from iiifwr.harvest.upgrade import web_address
from iiifwr.harvest.values import first_text, id_of, type_of
from iiifwr.harvest.web_pages import Linked, is_manifest_address, linked_in_page, linked_in_record
from iiifwr.plugin.links import LinkPattern
from iiifwr.records.books import Book, Failure, Json, Standing
from iiifwr.records.catalogue import Listing
from iiifwr.urls import host_at, is_url, without_login

MAX_COLLECTION_DEPTH = 32
MAX_COLLECTION_PAGES = 100_000
_THREADS = 64
_LISTS = (".csv", ".tsv", ".txt", ".xlsx")
_DOCUMENTS_AT_ONCE_FROM_A_HOST = 4


@dataclass(frozen=True)
class _Lead:
    """A URL or absolute path that is still to be read."""

    source: str
    label: str = ""
    collections: tuple[str, ...] = ()
    named: bool = False
    """By the user, or in a file of theirs."""
    page: int = 0
    """Its number, if it is a further page of the last of `collections`."""
    members_before: int = 0
    """A hash of the members on the page before."""
    origin: str = ""
    listing: Listing = field(default=Listing())
    linked_as: str = ""
    """If it is a record that names the manifest, a regular expression for that address."""
    forms: tuple[str, ...] = ()
    """Other paths that are to be read, and whose names suggest the same book."""

    @property
    def may_be_a_web_page(self) -> bool:
        """Only what the user gave. A page that comes in place of a manifest is an error page, whatever it links."""
        return not (self.collections or self.listing.web_page or is_manifest_address(self.source))


_Found = Book | Failure | _Lead


def harvest(
    sources: Iterable[str],
    fetcher: Fetcher,
    retry: Iterable[Failure] = (),
    unread: Unread | None = None,
    patterns: Iterable[LinkPattern] = (),
    standing: Callable[[str], Standing] = lambda _: Standing.NEW,
) -> Iterator[Book | Failure]:
    """Each book once, as soon as it is read. The user did not name those in `retry`, so their hosts gain no trust."""
    leads = [_Lead(source, named=True, origin=without_login(source)) for source in map(canonical, sources)]
    leads += [_Lead(canonical(each.source), each.label, each.collections, origin=each.origin) for each in retry]
    # What a list says of a book must be known before the book is given for another source.
    leads.sort(key=lambda lead: is_url(lead.source) or not lead.source.lower().endswith(_LISTS))
    taken = {image for lead in leads for image in _images_in_mets(lead.source)}
    walk = _Walk(fetcher, Folders(fetcher, standing, taken), unread or Unread(), list(patterns))
    try:
        yield from walk.books(leads)
    finally:
        walk.pool.shutdown(wait=False, cancel_futures=True)


def named_urls(sources: Iterable[str]) -> list[str]:
    """One URL for each host that the user named, also in their lists and local manifests. Logins are left out."""
    origins: dict[str, None] = {}
    waiting = [canonical(source) for source in sources]
    seen = set(waiting)
    while waiting:
        source = waiting.pop()
        if is_url(source):
            origins[f"{source.partition(':')[0].lower()}://{host_at(source)}/"] = None
            continue
        with suppress(IiifwrError):
            further = set(_named_in(Path(source))) - seen
            seen |= further
            waiting += further
    return sorted(origins)


def _named_in(path: Path) -> list[str]:
    if not path.is_file() or (kind := type_of_path(path)) not in ("mets", "other"):
        return []
    if kind == "mets":
        mets, places = _local_mets(path)
        return [*linked_urls(mets, places), *(url for url, _ in mets.volumes if is_url(url) and as_collection(mets))]
    if (document := _local_document(path)) is None:
        return [canonical(row.source) for row in read_list(path) if isinstance(row, Entry)]
    if kind_of(document) == "manifest":
        return _urls_in(document)
    return [lead.source for lead in _members(document, _Lead(str(path)), str(path)) if isinstance(lead, _Lead)]


def _urls_in(manifest: Json) -> list[str]:
    """Those that a run would fetch."""
    canvases = contents_of(manifest, None).canvases
    images = [painting.choices[0] for canvas in canvases for painting in paintings_of(canvas)]
    found = [*map(id_of, images), *(id_of(image_service(image) or {}) for image in images), *map(layout_link, canvases)]
    return [url for url in found if url and is_url(url)]


class _Walk:
    """Reads only a little ahead of its caller, so a collection of any size takes little memory."""

    def __init__(self, fetcher: Fetcher, folders: Folders, unread: Unread, patterns: Sequence[LinkPattern]) -> None:
        self.pool = ThreadPoolExecutor(_THREADS, thread_name_prefix="iiifwr-harvest")
        self._fetcher, self._unread, self._patterns = fetcher, unread, patterns
        self._folders = folders
        self._families: dict[object, list[str]] = {}
        self._listings: dict[str, Listing] = {}
        self._seen: set[str] = set()
        self._given: set[str | int] = set()
        self._waiting: dict[str, deque[_Lead]] = {}
        self._reading: dict[str, deque[tuple[_Lead, Future[list[_Found]]]]] = {}

    def books(self, leads: list[_Lead]) -> Iterator[Book | Failure]:
        yield from self._take(leads)
        while self._waiting or self._reading:
            self._start()
            # A host's books are given in the order that they were listed in.
            firsts = {futures[0][1]: host for host, futures in self._reading.items()}
            done, _ = wait(firsts, timeout=0 if "" in self._waiting else None, return_when=FIRST_COMPLETED)
            for future in done:
                lead, _ = self._reading[firsts[future]].popleft()
                if not self._reading[firsts[future]]:
                    del self._reading[firsts[future]]
                yield from self._take(future.result())
                self._unread.remove(lead.source)
            if "" in self._waiting:
                lead = self._next("")
                yield from self._take(_read(lead, self._fetcher, self._folders))
                for source in (lead.source, *lead.forms):
                    self._unread.remove(source)

    def _take(self, found: Iterable[_Found]) -> Iterator[Book | Failure]:
        for each in found:
            if isinstance(each, _Lead):
                self._add(each)
            elif (identity := _identity(each)) not in self._given:
                self._given.add(identity)
                yield replace(each, listing=self._listings.get(each.source, each.listing))

    def _add(self, lead: _Lead) -> None:
        if lead.named and is_url(lead.source):
            self._fetcher.trust(lead.source)
        source = without_login(lead.source)
        if lead.may_be_a_web_page and (led := led_to(source, self._patterns)):
            self._add(replace(lead, source=led[0], linked_as=led[1], listing=replace(lead.listing, web_page=source)))
            return
        if lead.listing != Listing() and not lead.collections:
            self._listings[source] = together(self._listings.get(source, Listing()), lead.listing)
        if source not in self._seen:
            self._seen.add(source)
            self._unread.add(source, lead.label, lead.origin)
            host = (host_at(source) or source) if is_url(source) else ""
            if host or not self._joins_its_family(source):
                self._waiting.setdefault(host, deque()).append(replace(lead, source=source))

    def _joins_its_family(self, path: str) -> bool:
        """`herbal/tif` and `herbal/jpg` are read together, also when each is named, as a shell's `*` does."""
        with suppress(IiifwrError, OSError):
            if holds_pages(Path(path)):
                family = self._families.setdefault(family_of(Path(path)), [])
                family.append(path)
                return len(family) > 1
        return False

    def _next(self, host: str) -> _Lead:
        lead = self._waiting[host].popleft()
        if not self._waiting[host]:
            del self._waiting[host]
        family = [] if host else self._families.get(family_of(Path(lead.source)), [])
        if family[:1] == [lead.source]:
            lead = replace(lead, forms=tuple(family[1:]))
            family.clear()
        return lead

    def _start(self) -> None:
        for host in list(filter(None, self._waiting)):
            futures = self._reading.setdefault(host, deque())
            while host in self._waiting and len(futures) < _DOCUMENTS_AT_ONCE_FROM_A_HOST:
                lead = self._next(host)
                futures.append((lead, self.pool.submit(list, _read(lead, self._fetcher, self._folders))))


def _identity(found: Book | Failure) -> str | int:
    """One manifest is one book under any address. Its id alone does not tell, since libraries copy ids."""
    if isinstance(found, Failure) or not found.pages:
        return found.source
    pages = ((page.canvas, page.pictures[0].location) for page in found.pages)
    return hash((found.manifest["id"], found.label, *pages))


def _read(lead: _Lead, fetcher: Fetcher, folders: Folders) -> Iterator[_Found]:
    try:
        found = (_read_url if is_url(lead.source) else _read_path)(lead, fetcher, folders)
        yield from (_reached_by(lead, each) for each in found)
    except RunError:
        raise
    except Exception as error:
        source, label, cause = map(printable, (lead.source, lead.label or lead.source, cause_of(error)))
        yield Failure(source, label, cause, lead.collections, lead.origin, listing=lead.listing)


def _reached_by(lead: _Lead, found: _Found) -> _Found:
    if found.listing == Listing():
        is_whole = found.source == lead.source or (isinstance(found, Book) and found.label == Path(lead.source).name)
        found = replace(found, listing=lead.listing if is_whole else of_a_part(lead.listing))
    return found if isinstance(found, Book) else replace(found, origin=lead.origin)


def _read_url(lead: _Lead, fetcher: Fetcher, folders: Folders) -> Iterator[_Found]:
    fetched = fetcher.get(lead.source, "manifest", partial(_parse, lead))
    if isinstance(fetched.value, Linked):
        # The user named the page and not what it links, so that gains no trust.
        listing = replace(lead.listing, web_page=lead.listing.web_page or lead.source)
        yield _Lead(fetched.value.manifest(lead.source, fetched.url), listing=listing)
    elif isinstance(fetched.value, Mets):
        yield from _read_mets(fetched.value, Places(fetched.value, fetched.url), lead, fetcher)
    elif isinstance(fetched.value, str):
        check_type(name_in(lead.source))
        for found in folders.read_download(lead.source, fetched.value):
            yield replace(found, collections=(*lead.collections, *found.collections))
    else:
        yield from _read_document(fetched.value, lead, fetched.url, fetcher)


def _parse(lead: _Lead, data: bytes) -> Json | Linked | Mets | str:
    """A text is the version of a download, or empty for a file that is not read."""
    if (version := version_in(data)) or is_unread(lead.source, data):
        return version
    if content_type(data) == "mets":
        return parse_mets(data)
    if lead.linked_as:
        return linked_in_record(data, lead.linked_as)
    linked = linked_in_page(data, lead.source) if lead.may_be_a_web_page and replies.is_web_page(data) else None
    return linked or parse_json(data)


def _read_path(lead: _Lead, fetcher: Fetcher, folders: Folders) -> Iterator[_Found]:
    path = Path(lead.source)
    if not file_version(lead.source):
        # What failed inside a zip is tried again by reading the zip.
        if not (
            zipped := next((each for each in path.parents if each.is_file() and type_of_path(each) == "zip"), None)
        ):
            raise IiifwrError(f"{path} does not exist. Give a file, a folder, or a link that starts with https://.")
        path = zipped
    if holds_pages(path):
        yield from folders.read([path, *map(Path, lead.forms)])
    elif type_of_path(path) == "mets":
        mets, places = _local_mets(path)
        for url in {host_at(url): url for url in linked_urls(mets, places) if lead.named}.values():
            fetcher.trust(url)
        yield from _read_mets(mets, places, lead, fetcher)
    elif (document := _local_document(path)) is None:
        for row in read_list(path):
            yield (
                _Lead(canonical(row.source), named=lead.named, listing=Listing(row.fields))
                if isinstance(row, Entry)
                else row
            )
    else:
        if lead.named and kind_of(document) == "manifest":
            for url in {host_at(url): url for url in _urls_in(document)}.values():
                fetcher.trust(url)
        yield from _read_document(document, lead, lead.source, fetcher)


def _local_mets(path: Path) -> tuple[Mets, Places]:
    mets = parse_mets(read_file(path))
    return mets, Places(mets, "", Disk(path.parent), path)


def _images_in_mets(source: str) -> list[PurePath]:
    """None for any other source. A fault in the file is named when it is read."""
    with suppress(IiifwrError):
        if not is_url(source) and source.lower().endswith(".xml") and type_of_path(Path(source)) == "mets":
            return [image for _, _, image in local_images(*_local_mets(Path(source)))]
    return []


def _read_mets(mets: Mets, places: Places, lead: _Lead, fetcher: Fetcher) -> Iterator[_Found]:
    if volumes := as_collection(mets):
        yield from _members(volumes, lead, lead.source)
    else:
        name = stem_of(name_in(lead.source)) if is_url(lead.source) else Path(lead.source).parent.name
        yield replace(read_mets(mets, lead.source, lead.label or name, places, fetcher), collections=lead.collections)


def _local_document(path: Path) -> Json | None:
    """None for a file that is not meant as JSON, and so may be a list."""
    check_type(str(path), partial(read_opening, path))
    data = read_file(path)
    if replies.is_web_page(data):
        raise replies.web_page(str(path), data, "manifest")
    if opening_character(data) == b"<" and not data.startswith(b"<http"):
        raise IiifwrError(
            f"{path} is XML, but not METS. Give a manifest, or the folder that holds the images and their layout files."
        )
    return parse_json(data) if opening_character(data) == b"{" or path.suffix.lower() == ".json" else None


def _read_document(document: Json, lead: _Lead, base: str, fetcher: Fetcher) -> Iterator[_Found]:
    kind = kind_of(document)
    if kind == "info":
        raise IiifwrError(f"{lead.source} describes one image (info.json), not a book. Give the book's manifest.")
    if kind == "collection":
        if not (lead.collections or members_of(document) or further_page(document)):
            raise IiifwrError(f"The collection {lead.source} is empty. Give one that lists manifests.")
        yield from _members(document, lead, base)
    else:
        book = read_book(document, lead.source, base, partial(measure, fetcher), partial(load_part, fetcher))
        yield replace(book, collections=lead.collections)


def _members(collection: Json, lead: _Lead, base: str) -> Iterator[_Lead | Failure]:
    label = first_text(collection.get("label")) or lead.label or lead.source
    collections = lead.collections if lead.page else (*lead.collections, label)
    if len(collections) > MAX_COLLECTION_DEPTH:
        raise IiifwrError(f"Collections are nested more than {MAX_COLLECTION_DEPTH} deep here. Give an inner one.")
    if lead.page > MAX_COLLECTION_PAGES:
        raise IiifwrError(f"The collection has more than {MAX_COLLECTION_PAGES:,} pages. Give its parts.")
    members = members_of(collection)
    for member in members:
        inner = _Lead(lead.source, first_text(member.get("label")), collections, lead.named)
        has_no_address = web_address(id_of(member), base).partition("#")[0] in ("", base)
        if has_no_address and type_of(member) != "manifest" and members_of(member):
            yield from _members(member, inner, base)
        elif id_of(member):
            yield _linked(id_of(member), inner, base)
    listed = hash(tuple(map(id_of, members)))
    # Some servers give every page a `next`, and then empty pages or the last one again.
    if (further := further_page(collection)) and (not lead.page or (members and listed != lead.members_before)):
        yield _linked(id_of(further), _Lead("", label, collections, lead.named, lead.page + 1, listed), base)


def _linked(reference: str, lead: _Lead, base: str) -> _Lead | Failure:
    """`lead`, for what the document at `base` refers to. Only a local document speaks for the user."""
    if address := web_address(reference, base):
        return replace(lead, source=address.partition("#")[0], named=lead.named and not is_url(base))
    if not is_url(base):
        return replace(lead, source=referenced_file(reference, base))
    cause = f"The member {reference[:200]} of {base} is not an http or https address, so it was not read."
    return Failure(f"{base}#{reference}", lead.label or reference, cause)
