"""From the writing that a person has picked to its places on pages."""

from iiifwr.records.samples import Sample, inside
from iiifwr.records.writing import Place, Writing
from iiifwr.store.samples import NOT_WRITING
from iiifwr.store.view import StoreView


def places_of(store: StoreView, writing: Writing) -> list[Place]:
    """Where some writing is. A printed page stands for its marks, so that no hand is ever given print."""
    places = []
    samples = store.samples.by_id(writing.samples)
    for sample in samples.values():
        assert sample.page
        places.append(Place(sample.page, sample.box, sample.level, sample.mark))
    places += [store.former.of_sample(sample_id) for sample_id in writing.samples if sample_id not in samples]
    places += map(store.former.of_mark, writing.marks)
    for drawn in writing.boxes:
        page = store.books.page(drawn.page)
        places.append(Place(page, drawn.on(page), "mark"))
    pages = [store.books.page(page_id) for page_id in writing.pages]
    picked = set(writing.pages)
    pages += [page for key in writing.books for page in store.books.pages(store.books.get(key))]
    kinds = {key: store.books.get(key).kind for key in {page.book for page in pages}}
    marks = store.books.marks(page.id for page in pages)
    sifted = [] if writing.library_marks else [page for page in pages if page.id not in picked]
    library_marks = store.samples.library_marks_on([page.id for page in sifted])
    rest = _besides_library_marks(store, [page.id for page in sifted if kinds[page.book] == "manuscript"])
    for page in pages:
        if kinds[page.book] != "manuscript":
            written = [mark for mark in marks[page.id] if mark.form == "writing" and mark.id not in library_marks]
            written = [mark for mark in written if not mark.tags or {*map(str.lower, mark.tags)} - {*NOT_WRITING}]
            places += [Place(page, mark.box, "mark", mark.id) for mark in written]
        elif page.id in rest:
            places += [Place(page, each.box, each.level) for each in inside(rest[page.id], page.frame, "passage")]
        elif marks[page.id] or store.samples.any_on(page):
            places.append(Place(page, page.frame, "page"))
    return list(dict.fromkeys(places))


def _besides_library_marks(store: StoreView, page_ids: list[int]) -> dict[int, list[Sample]]:
    """For those pages of manuscripts on which some of the text is a library's, the samples of the rest."""
    theirs = store.samples.by_id(store.samples.of_library_marks(page_ids))
    shared = {each.page.id for each in theirs.values() if each.page and each.level != "mark"}
    return {
        page_id: [each for each in own if each.id not in theirs and each.level not in ("page", "mark")]
        for page_id, own in store.samples.on_pages(shared).items()
    }
