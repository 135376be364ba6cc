import json

import lxml.html
import pytest

from iiifwr.search.records import Writing
from tests.writer_sets import folder_per_writer


@pytest.fixture
def writers(tmp_path):
    return folder_per_writer(tmp_path / "writers", pages=3)


def test_a_model_is_trained_and_then_compared_on_the_writers_held_out(cli, writers, tmp_path):
    model, out = tmp_path / "model", tmp_path / "out"
    trained = cli("train", "hands", writers, "--hands", "sift-vlad", "--hold-out", 0.5, "--out", model)
    assert f"--hands sift-vlad --hands-model {model}" in trained.stdout

    (writers / "Anna" / "torn.png").write_bytes(b"not an image")
    (writers / "Bruno" / "torn.png").write_bytes(b"not an image")
    (writers / "Chloé" / "torn.png").write_bytes(b"not an image")
    own = f"sift-vlad={model}"
    result = cli("evaluate", "hands", writers, "--hands", own, "--hands", "conv-netvlad", "--out", out, "--json")
    assert "torn.png was left out" in result.stderr
    evaluations = json.loads((out / "hands.json").read_text())["evaluations"]
    assert evaluations == json.loads(result.stdout)
    assert [(each["system"], each["counts"]["writers"]) for each in evaluations] == [(own, 2), ("conv-netvlad", 2)]

    page = lxml.html.fromstring((out / "hands.html").read_text(encoding="utf-8"))
    assert page.xpath("(//thead)[1]//th/text()") == ["query", own, "conv-netvlad"]
    assert [len(section.xpath(".//img")) for section in page.xpath("//section")] == [0, 0, 0, 2, 1, 2, 0]


def test_one_command_evaluates_the_default(cli, writers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "line against pages" in cli("evaluate", "hands", writers).stdout
    assert (tmp_path / "evaluation" / "hands.html").is_file()


def test_one_model_cannot_serve_two_systems(cli, writers):
    systems = ("--hands", "sift-vlad", "--hands", "resnet20-vlad")
    assert "=FOLDER" in cli("evaluate", "hands", writers, *systems, "--hands-model", writers, status=1).stderr


def test_a_workspaces_named_hands_are_a_labelled_set(cli, workspace, tmp_path):
    for name, labels in (("Brown", ("copy A", "Tides")), ("Black", ("copy B", "Daybook"))):
        workspace.hands.name(name, Writing(books=[workspace.books.find(label).key for label in labels]))
    (found,) = json.loads(cli("evaluate", "hands", workspace.folder, "--out", tmp_path / "out", "--json").stdout)
    assert (found["counts"]["writers"], found["counts"]["pages"]) == (2, 9)
    across_books = next(
        each for each in found["results"] if (each["case"], each["ignored"]) == ("page", "same document")
    )
    assert across_books["scores"]["map"]["value"] > 0.9
