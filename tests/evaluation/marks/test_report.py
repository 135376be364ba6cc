import json
from dataclasses import replace

from playwright.sync_api import expect

from iiifwr.corpus.marked_pages import read_labelled_pages
from iiifwr.evaluation.marks import errors, report
from iiifwr.plugin import Box, Mark
from tests.browser import chromium, tab
from tests.label_sets import demo_index, labelled, scored

TITLE = '<b id="bold">"Gardens"</b>'


def test_errors_are_the_pages_on_the_wrong_side():
    pages, system = labelled([0, 1, 0, 1, 1, 0]), scored([0.9, 0.8, 0.4, 0.3, 0.2, 0.1])
    assert errors.false_hits(pages, system) == [0, 2]
    assert errors.misses(pages, system) == [4, 3]


def test_a_person_sorts_false_hits_and_keeps_the_sorting(tmp_path):
    pages = [replace(page, book=TITLE) for page in read_labelled_pages(demo_index(tmp_path, {"gardens-a": "dev"}))]
    scores = [0.9, 0.8, 0.7, 0.6, 0.2, 0.1]
    systems = [scored(scores, marks=[(Mark(Box(0.9, 0.9, 0.1, 0.1), score),) for score in scores])]
    html = report.write_evaluation(tmp_path, report.evaluate(pages, systems), pages, systems)

    with chromium() as browser, tab(browser) as page:
        page.goto(html.as_uri())
        tally = page.locator("[data-tally] td")
        assert tally.all_inner_texts() == ["0", "0", "0", "2"]
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 5
        assert page.locator("#bold").count() == 0
        page.get_by_label("Non-print").last.check()
        assert tally.all_inner_texts() == ["0", "1", "0", "1"]
        page.goto("about:blank")
        page.goto(html.as_uri())
        expect(tally).to_have_text(["0", "1", "0", "1"])
        with page.expect_download() as saved:
            page.get_by_role("button").click()
        assert json.loads(saved.value.path().read_text()) == [
            {"system": "system", "page": f"{TITLE}/1.webp", "cause": None},
            {"system": "system", "page": f"{TITLE}/4.webp", "cause": "non-print"},
        ]
