"""`iiifwr similar`, `search` and `hands`: finding a hand or a text, and listing hands."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from iiifwr.cli import options
from iiifwr.cli.output import plain, print_json, print_table, warn
from iiifwr.errors import Gone, IiifwrError
from iiifwr.records.samples import LEVELS
from iiifwr.records.words import field_word

if TYPE_CHECKING:
    from iiifwr.records.samples import Specimen
    from iiifwr.workspace import Workspace

_collection = click.option("--collection", metavar="LABEL", help="Only this collection's books.")
_library_marks = click.option(
    "--library-marks", is_flag=True, help="Use books' shelfmarks, leaf numbers and plates too."
)


@click.command()
@click.argument("things", nargs=-1, metavar="[IMAGE|SAMPLE]...")
@click.option("--book", "books", multiple=True, help="Search with all of this book's handwriting.")
@click.option("--hand", "hands", multiple=True, help="Search with a named hand.")
@click.option("--same", multiple=True, type=int, metavar="SAMPLE", help="A result that is the same hand.")
@click.option("--not-same", multiple=True, type=int, metavar="SAMPLE", help="A result that is not.")
@click.option("--level", type=click.Choice(LEVELS), help="Only samples of this level.")
@click.option("--word", help="Only instances of this word.")
@_collection
@_library_marks
@click.option("--all-books", is_flag=True, help="Search the query's own books too.")
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="How many books to list.")
@options.workspace
@options.as_json
def similar(things: tuple[str, ...], folder: Path, limit: int, as_json: bool, **given: Any) -> None:
    """Find the books that hold the same hand.

    Give image files (a note, a letter, or a printed page with notes), sample numbers or mark ids. Several are taken
    to be one hand.
    """
    from iiifwr.records.writing import Query
    from iiifwr.search.outcomes import standing
    from iiifwr.search.records import Scope

    workspace = options.opened(folder)
    files = [thing for thing in things if Path(thing).is_file()]
    ids = [thing for thing in things if thing not in files]
    query = Query(
        images=[Path(file) for file in files],
        samples=[int(each) for each in ids if each.isdecimal()],
        marks=[_mark(workspace, each) for each in ids if not each.isdecimal()],
        books=[workspace.books.find(name).key for name in given["books"]],
        hands=[workspace.hands.find(name).id for name in given["hands"]],
        same=given["same"],
        not_same=given["not_same"],
        library_marks=given["library_marks"],
    )
    scope = Scope(other_books=not given["all_books"], **{name: given[name] for name in ("level", "word", "collection")})
    found = workspace.search.find(query, scope, limit=limit)
    _warn_if_unfinished(workspace)
    if as_json:
        print_json(found)
        return
    click.echo(plain(found.message))
    rows = [
        (each.book.label, standing(each), round(each.similarity, 2), _where(each.samples[0]), each.samples[0].sample)
        for each in found.books
    ]
    if rows:
        print_table(("Book", "Match", "Similarity", "Nearest writing", "Sample"), rows)


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--book", help="Only this book.")
@_collection
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="How many pages to list.")
@click.option("--offset", type=click.IntRange(0), default=0, help="How many pages to skip.")
@options.workspace
@options.as_json
def search(words: tuple[str, ...], book: str | None, folder: Path, as_json: bool, **paging: Any) -> None:
    """Find words in marked passages, tags, comments, transcriptions, hands' names and layout text."""
    workspace = options.opened(folder)
    found = workspace.text.find(" ".join(words), book=book and workspace.books.find(book).key, **paging)
    _warn_if_unfinished(workspace)
    if as_json:
        print_json(found)
        return
    rows = [(h.book_label, h.page.label, field_word(h.kind), f"{h.before}[{h.match}]{h.after}") for h in found.hits]
    if rows:
        print_table(("Book", "Page", "In", "Text"), rows)
    more = f" See the next with --offset {found.next_offset}." if found.next_offset else ""
    click.echo(f"Pages with all these words: {found.pages:,}{'' if found.counted_all else ' or more'}.{more}")


@click.command()
@click.option("--suggest", is_flag=True, help="List groups of unnamed writing that look like one hand.")
@click.option("--book", help="With --suggest: this book's own hands, and not those that books share.")
@_library_marks
@options.workspace
@options.as_json
def hands(suggest: bool, book: str | None, library_marks: bool, folder: Path, as_json: bool) -> None:
    """List the named hands, or suggest some."""
    from iiifwr.search.strength import in_percent

    workspace = options.opened(folder)
    if not suggest and book is None:
        named = workspace.hands.all()
        if as_json:
            print_json({"hands": named})
        elif named:
            print_table(
                ("Hand", "Books", "Pieces", "Authority"), [(h.name, h.books, h.pieces, h.authority) for h in named]
            )
        else:
            click.echo("No hand has been named yet. See `iiifwr hands --suggest`, and name one in `iiifwr serve`.")
        return
    groups = workspace.hands.suggest(book and workspace.books.find(book).key, library_marks=library_marks)
    _warn_if_unfinished(workspace)
    if as_json:
        print_json({"suggestions": groups})
    elif groups:
        rows = [
            (
                "; ".join(b.label for b in g.books),
                g.probability and f"{g.strength}, {in_percent(g.probability)}",
                len(g.samples),
                g.specimens[0].sample,
                g.hand and g.hand.name,
            )
            for g in groups
        ]
        print_table(("Books", "Match", "Samples", "Typical sample", "Looks like"), rows)
    else:
        click.echo(workspace.suggestions.withheld or "No unnamed writing looks enough alike to suggest a hand.")


def _warn_if_unfinished(workspace: Workspace) -> None:
    """A book that the census shows as annotated is not searched until all its pages have been seen."""
    if waiting := workspace.waiting():
        warn(waiting.caveat)


def _mark(workspace: Workspace, thing: str) -> str:
    try:
        workspace.store.former.of_mark(thing)
    except Gone:
        pass  # the search says so, and goes on with the rest
    except IiifwrError:
        raise IiifwrError(f"{thing} is no image file, sample number or mark id. Check the path.") from None
    return thing


def _where(specimen: Specimen) -> str:
    return f"{specimen.page.label}, {specimen.level} at {specimen.box.xywh}" if specimen.page else ""


COMMANDS = [similar, search, hands]
