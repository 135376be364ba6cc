"""Searching by hand and naming hands, in a browser."""

from playwright.sync_api import expect

from iiifwr.geometry import Box
from iiifwr.search.records import DrawnBox, Query, Writing
from tests.demo import page_of
from tests.server.pages.gestures import follow, push, told, until
from tests.shared_data import DEMO


def test_naming_asks_before_it_takes_writing_from_another_hand(window, workspace):
    page, questions = page_of(workspace, "tides", 6), []
    workspace.hands.name("Dee", Writing(pages=[page.id]))
    window.goto(f"/similar?page={page_of(workspace, 'copy A', 2).id}")
    expect(window.locator(".match .named").first).to_have_text("Dee")
    window.goto(f"/similar?page={page.id}")
    window.get_by_label("Name this hand").fill("Harvey")
    window.once("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    push(window, "Name")
    until(window, lambda: questions)
    assert (questions[0].startswith("Dee has"), len(workspace.hands.all())) == (True, 1)
    window.once("dialog", lambda dialog: dialog.accept())
    push(window, "Name")
    expect(window.locator("h1")).to_have_text("Harvey")
    assert workspace.hands.find("Dee").pieces == 0


def test_a_result_shows_the_name_of_a_part_of_it(window, workspace):
    query = page_of(workspace, "copy A", 2).id
    first = workspace.search.find(Query(pages=[query])).books[0].samples[0]
    x, y, width, height = first.box
    workspace.hands.name("Dee", Writing(boxes=[DrawnBox(first.page.id, Box(x, y, width / 2, height / 2))]))
    window.goto(f"/similar?page={query}")
    expect(window.locator(".match .named")).to_have_text(["in part: Dee"])


def test_unsaved_notes_outlast_detaching_and_merging(window, workspace):
    hand = workspace.hands.name("Dee", Writing(pages=[page_of(workspace, "tides", 6).id])).hand
    workspace.hands.name("Other")
    window.goto(f"/hands/{hand}")
    window.get_by_label("Description").fill("brown ink")
    window.get_by_role("checkbox").first.check()
    push(window, "Only take them out of this hand")
    told(window, "Taken out")
    expect(window.get_by_label("Description")).to_have_value("brown ink")
    push(window, "Merge")
    told(window, "Merged")
    window.get_by_role("button", name="Save", exact=True).click()
    told(window, "Saved")
    assert workspace.hands.get(hand).notes == "brown ink\nMerged with Other."
    expect(window.get_by_label("Description")).to_have_value("brown ink\nMerged with Other.")


def test_a_hand_named_from_a_photograph_shows_it_and_finds_more(window, workspace):
    window.goto("/similar")
    window.locator("input[type=file]").set_input_files(DEMO.parent / "daybook/2.webp")
    window.get_by_label("Name this hand").fill("Black")
    push(window, "Name")
    until(window, lambda: window.get_by_alt_text("A photograph of this hand").evaluate("image => image.naturalWidth"))
    follow(window, "Find more of this hand")
    until(window, lambda: window.get_by_alt_text("your photograph").evaluate("image => image.naturalWidth"))
    daybook = window.locator(".match", has_text="A Country Daybook")
    daybook.get_by_role("button", name="Same hand").first.click()
    expect(daybook.locator(".strength")).to_have_text("known in this book")
    expect(daybook).to_contain_text("They may be in another hand.")
    daybook.get_by_role("button", name="Not the same").first.click()
    told(window, "Ruled out")
    follow(window, "Review what is ruled out")
    push(window, "Take back")
    told(window, "no longer ruled out")
    assert [each.same for each in workspace.hands.attributions(workspace.hands.find("Black").id)] == [True]


def test_refining_keeps_the_place_and_a_rejected_piece_can_be_taken_back(window, workspace):
    window.set_viewport_size({"width": 1280, "height": 500})
    window.goto(f"/similar?book={workspace.books.find('tides').key}")
    expect(window.locator(".match .strength").first).to_contain_text("%")
    refusal = window.locator(".match", has_text="Daybook").get_by_role("link", name="Not the same").first
    window.get_by_label("Name this hand").fill("The tide-watcher")
    refusal.scroll_into_view_if_needed()
    place = window.evaluate("scrollY")
    refusal.click()
    window.get_by_text("Not the same: 1 piece").wait_for()
    assert 0 < place == until(window, lambda: window.evaluate("scrollY"))
    expect(window.get_by_label("Name this hand")).to_have_value("The tide-watcher")
    refusal.click()
    window.get_by_text("Not the same: 2 pieces").click()
    window.get_by_role("link", name="take back").first.click()
    window.get_by_text("Not the same: 1 piece").wait_for()
    expect(window.locator(".rejected")).to_have_attribute("open", "")
    follow(window, "take back")
    expect(window.locator(".rejected")).to_have_count(0)
    window.locator(".match", has_text="Daybook").get_by_role("link", name="Same hand").first.click()
    expect(window.locator(".match").first.locator(".strength")).to_contain_text(["your choice", "model alone: weak"])
