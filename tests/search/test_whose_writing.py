"""A book's hand is not its library's."""

import json

import pytest

from iiifwr.errors import Taken
from iiifwr.geometry import Box
from iiifwr.records.writing import Query, Writing
from iiifwr.store.view import StoreView


def test_a_cataloguers_note_is_no_part_of_a_manuscripts_hand(library):
    workspace = library.workspace
    for n in range(8):
        library.notes(f"stranger {n}", [n] * 3)
    plain, catalogued = library.book("Pensées", 2, kind="manuscript")
    with workspace.db.writing():
        own = [library.sample(page, "author", "passage") for page in (plain, plain, catalogued)]
        note = library.sample(catalogued, "cataloguer", "passage", Box(100, 1500, 400, 200), ink=200)
    workspace.work.draw(catalogued.id, Box(90, 1490, 420, 220), tags=["library"])

    def searched(**options):
        return sorted(piece.sample for piece in workspace.search.find(Query(books=[plain.book], **options)).query)

    def suggested(**options):
        return sorted(n for group in workspace.hands.suggest(plain.book, **options) for n in group.samples)

    assert searched() == suggested() == own
    assert searched(library_marks=True) == suggested(library_marks=True) == [*own, note]
    hand = workspace.hands.name("The author", Writing(books=[plain.book])).hand
    assert sorted(workspace.hands.samples_by_hand()[hand, True]) == own


@pytest.mark.parametrize(("other", "is_searched"), [("ownership", False), ("armorial", False), ("note", True)])
def test_a_bookplate_stays_out_with_a_second_tag_unless_a_reader_wrote_on_it(library, other, is_searched):
    workspace = library.workspace
    (page,) = library.book("A")
    workspace.work.draw(page.id, Box(100, 0, 400, 80), tags=["bookplate", other])
    book, (mark,) = workspace.books.get(page.book), workspace.books.marks([page.id])[page.id]
    with workspace.db.writing():
        library.sample(page, "engraver", mark=mark.id)
    found = workspace.search.find(Query(books=[book.key]))
    assert bool(found.query) == is_searched
    assert ("Libraries' marks are left out" in found.message) != is_searched
    assert workspace.search.find(Query(books=[book.key], library_marks=True)).query


@pytest.mark.parametrize("tags", [["Bookplate"], ["STAMP"], ["Bookplate", "armorial"]])
def test_a_plate_stays_out_when_its_tag_was_stored_with_capitals_as_0_1_0_did(library, tags):
    workspace = library.workspace
    (page,) = library.book("A")
    workspace.work.draw(page.id, Box(100, 0, 400, 80), tags=tags)
    (mark,) = workspace.books.marks([page.id])[page.id]
    with workspace.db.writing():
        sample = library.sample(page, "engraver", mark=mark.id)
        workspace.db.execute("UPDATE statements SET tags = ?", [json.dumps(tags)])
    is_plate_alone = len(tags) == 1
    assert StoreView(workspace.db).samples.not_writing() == [sample] * is_plate_alone
    assert not workspace.search.find(Query(books=[page.book])).query
    assert bool(workspace.search.find(Query(books=[page.book], library_marks=True)).query) != is_plate_alone


def test_a_piece_that_a_search_put_out_does_not_leave_its_hand_unasked(library):
    workspace = library.workspace
    (known,), (new,) = library.notes("A", ["Dee"]), library.notes("B", ["Dee"])
    hand = workspace.hands.name("Dee", Writing(samples=[known]), certainty="certain", reason="Signed.").hand
    query = Query(samples=[new], not_same=[known])
    with pytest.raises(Taken, match="Dee has 1 piece that you called not the same"):
        workspace.hands.attribute(hand, query)
    assert [each.reason for each in workspace.hands.attributions(hand)] == ["Signed."]
    workspace.hands.attribute(hand, query, take=True)
    assert dict(workspace.hands.samples_by_hand()) == {(hand, True): [new], (hand, False): [known]}
