import pytest

from iiifwr import IiifwrError
from iiifwr.geometry import Box
from tests.demo import marks_on, page_of, samples_on


def status(workspace, page):
    return workspace.books.page(page.id).status


def test_a_no_hides_the_marks_and_their_samples_until_it_is_withdrawn(workspace):
    page = page_of(workspace, "copy A", 2)
    before = marks_on(workspace, page)
    workspace.work.judge(page.id, "no")
    assert (status(workspace, page), marks_on(workspace, page), samples_on(workspace, page)) == (
        "confirmed_clean",
        [],
        [],
    )
    workspace.work.judge(page.id, None)
    workspace.background.catch_up()
    workspace.background.wait()
    assert (status(workspace, page), marks_on(workspace, page)) == ("predicted", before)
    assert len(samples_on(workspace, page)) == len(before)


def test_unsure_leaves_the_prediction_standing(workspace):
    page = page_of(workspace, "copy A", 2)
    workspace.work.judge(page.id, "unsure")
    assert (status(workspace, page), workspace.books.page(page.id).verdict) == ("predicted", "unsure")


def test_a_drawn_mark_confirms_its_page_and_is_signed(workspace):
    page = page_of(workspace, "Bees", 2)
    workspace.work.draw(page.id, Box(-50, 100, 250, 80), tags=["Shelfmark", " my  tag ", "shelfmark"], who="curator")
    [mark] = marks_on(workspace, page)
    assert mark.box == pytest.approx((0, 100, 200, 80))
    assert (mark.tags, mark.who, mark.score) == (("shelfmark", "my tag"), "curator", None)
    assert status(workspace, page) == "confirmed_marked"


def test_a_moved_mark_replaces_the_models_and_gets_a_new_sample(workspace):
    page = page_of(workspace, "copy A", 2)
    [guess] = marks_on(workspace, page)
    half = guess.box._replace(h=guess.box.h * 0.45)
    saved = workspace.work.edit(guess.id, box=half, transcription="see above")
    workspace.work.edit(saved.mark, note="brown ink")
    workspace.background.catch_up()
    workspace.background.wait()
    [mark], [sample] = marks_on(workspace, page), samples_on(workspace, page)
    assert (mark.id, mark.transcription, mark.note) == (saved.mark, "see above", "brown ink")
    assert sample["h"] == pytest.approx(half.h)


def test_tagging_a_mark_keeps_its_sample(workspace):
    page = page_of(workspace, "copy A", 2)
    before = [row["id"] for row in samples_on(workspace, page)]
    workspace.work.edit(marks_on(workspace, page)[0].id, tags=["note"])
    workspace.background.catch_up()
    workspace.background.wait()
    assert [row["id"] for row in samples_on(workspace, page)] == before


def test_a_page_whose_last_mark_is_rejected_is_no_longer_predicted(workspace):
    page = page_of(workspace, "copy A", 3)
    first, second = marks_on(workspace, page)
    workspace.work.reject(first.id)
    assert (status(workspace, page), marks_on(workspace, page)) == ("predicted", [second])
    workspace.work.reject(second.id)
    assert status(workspace, page) == "clean"


def test_a_person_overrules_the_kind_of_book_and_its_samples_follow(workspace):
    page = page_of(workspace, "Daybook", 1)
    assert {row["level"] for row in samples_on(workspace, page)} == {"page", "passage"}
    workspace.work.set_kind(page.book, "print")
    workspace.run()
    assert workspace.books.get(page.book).kind == "print"
    assert {row["level"] for row in samples_on(workspace, page)} == {"mark"}


@pytest.mark.parametrize("box", [Box(5000, 0, 10, 10), Box(0, 0, 0, 10), Box(0, 0, float("nan"), 10)])
def test_a_box_off_the_page_is_refused_and_changes_nothing(workspace, box):
    with pytest.raises(IiifwrError, match="does not lie on the page"):
        workspace.work.draw(page_of(workspace, "Bees", 2).id, box)
    assert workspace.journal.history() == []
