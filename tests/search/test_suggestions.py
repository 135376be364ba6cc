import numpy as np

from iiifwr.geometry import Box
from iiifwr.search import suggestions
from iiifwr.search.clustering import SampleGroup, distinct_hands
from iiifwr.search.codes import widen
from iiifwr.search.ranking import Pool
from iiifwr.search.records import Scope, Writing
from iiifwr.search.scopes import gallery_for
from iiifwr.search.strength import calibration_of


def groups(found):
    return sorted(sorted(each.samples) for each in found)


def fill(library):
    for n in range(8):
        library.notes(f"stranger {n}", [n] * 3)
    return (
        library.notes("A", ["dee", "harvey"] * 3),
        library.notes("B", ["dee"] * 3),
        library.notes("C", ["harvey"] * 4),
    )


def test_the_hands_of_one_book(library):
    a, _, _ = fill(library)
    assert groups(library.workspace.hands.suggest(library.workspace.books.find("A").key)) == [a[::2], a[1::2]]


def test_hands_that_books_share_until_they_are_named(library):
    hands, (a, b, c) = library.workspace.hands, fill(library)
    found = hands.suggest()
    assert groups(found) == [a[::2] + b, a[1::2] + c]
    assert [(each.strength, len(each.books), each.hand) for each in found] == [("strong", 2, None)] * 2
    assert all(len({each.page.book for each in group.specimens[:2]}) == 2 for group in found)
    assert hands.suggest(limit=1, offset=1) == found[1:]
    dee = hands.name("Dee", Writing(samples=a[::2] + b)).hand
    assert groups(hands.suggest()) == [a[1::2] + c]
    late = library.notes("D", ["dee"] * 3)
    assert [sorted(each.samples) for each in hands.suggest() if each.hand and each.hand.id == dee] == [late]
    hands.attribute(dee, Writing(samples=late[:1]), same=False)
    assert groups(hands.suggest()) == [a[1::2] + c]


def test_scraps_are_never_suggested(library):
    for label in "ABC":
        library.notes(label, ["edge"] * 2, ink=4, noise=0.1)
    hands = library.workspace.hands
    assert hands.suggest() == hands.suggest(library.workspace.books.find("A").key) == []


def test_visitors_get_only_published_books(library):
    workspace, (a, b, _) = library.workspace, fill(library)
    assert len(workspace.hands.suggest()) == 2
    assert workspace.public.suggestions.groups(None, 20, 0) == []
    workspace.work.publish([workspace.books.find(label).key for label in "AB"])
    assert groups(workspace.public.suggestions.groups(None, 20, 0)) == [a[::2] + b]


def test_where_a_manuscripts_hand_changes(library, monkeypatch):
    monkeypatch.setattr(suggestions, "LINKED_IN_ONE_BOOK", 20)
    pages = library.book("M", 12, kind="manuscript")
    scribes = ["first"] * 14 + ["second"] * 13 + ["first"] * 9
    scribes[5] = None
    for n in [*range(18, 36), *range(18)]:  # a run may encode pages in any order
        library.sample(pages[n // 3], scribes[n], "passage")
    stints = library.workspace.hands.stints(pages[0].book)
    assert [(s.hand, s.first.page.position, s.last.page.position, len(s.samples)) for s in stints] == [
        (1, 0, 4, 14),
        (2, 4, 8, 13),
        (1, 9, 11, 9),
    ]


def test_a_cataloguers_page_is_no_change_of_hand(library):
    workspace, pages = library.workspace, library.book("M", 5, kind="manuscript")
    for n, hand in enumerate(["scribe"] * 12 + ["cataloguer"] * 3):
        library.sample(pages[n // 3], hand, "passage", Box(100, 100 + 300 * (n % 3), 400, 200))
    assert len(workspace.hands.stints(pages[0].book)) == 2
    workspace.work.draw(pages[4].id, Box(90, 90, 420, 820), tags=["library"])
    assert [len(stint.samples) for stint in workspace.hands.stints(pages[0].book)] == [12]


def test_books_without_writing_or_passages(library):
    hands, blank = library.workspace.hands, library.book("blank")[0].book
    assert hands.suggest() == hands.suggest(blank) == hands.stints(blank) == []
    only = library.notes("printed", ["dee"])
    key = library.workspace.books.find("printed").key
    assert (hands.suggest(), groups(hands.suggest(key)), hands.stints(key)) == ([], [only], [])


def test_headings_and_initials_are_no_scribes_but_a_stint_and_a_drawn_note_are(library):
    hands, pages = library.workspace.hands, library.book("M", 12, kind="manuscript")
    written = [("first", 150)] * 12 + [("initial", 20)] * 4 + [("border", 200)] + [("first", 150)] * 12
    passages = [library.sample(pages[n // 3], hand, "passage", ink=ink) for n, (hand, ink) in enumerate(written)]
    first, key = passages[:12] + passages[17:], pages[0].book
    assert (groups(hands.suggest(key)), len(hands.stints(key))) == ([first], 1)
    hands.name("First", Writing(samples=first))
    assert hands.suggest(key) == []
    second, note = [library.sample(pages[10], "second", "passage") for _ in "abc"], library.sample(pages[11], "reader")
    assert (groups(hands.suggest(key)), len(hands.stints(key))) == ([second, [note]], 2)


def test_a_group_that_is_like_a_larger_one_as_a_whole_is_no_second_hand(library):
    library.notes("A", ["dee"] * 5 + ["harvey"] * 3)
    rows = gallery_for(library.workspace.store, library.workspace.indexes, Scope()).rows()
    parts = [rows.take(np.arange(*span)) for span in [(0, 3), (3, 5), (5, 8)]]
    found = [SampleGroup(1, part.ids, Pool.of(widen(part.packed), part.ink)) for part in parts]
    hands = distinct_hands(found, rows, calibration_of(library.workspace.models), 0.3)
    assert [hand.samples[0] for hand in hands] == [rows.ids[0], rows.ids[5]]
