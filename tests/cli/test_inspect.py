import json

from click.testing import CliRunner

from iiifwr.cli import main
from tests.harvest.scans import scan
from tests.library import Leaf, Library


def test_a_url_is_inspected_with_one_request():
    with Library() as library:
        url = library.add_book("b", [Leaf(scan(150, 200), b"<alto/>"), Leaf(None)], label="A <i>herbal</i>", version=2)
        result = CliRunner().invoke(main, ["inspect", f"https://viewer.example/?manifest={url}", "--json"])
    assert json.loads(result.stdout) == {
        "kind": "manifest",
        "version": 2,
        "canvases": 2,
        "canvases_with_image": 1,
        "first_canvas_id": library.canvas_id("b", "p1"),
        "label": "A herbal",
        "layout_links": 1,
    }
    assert len(library.log) == 1


def test_a_file_is_described_or_refused_by_name(tmp_path):
    (tmp_path / "page.xml").write_text('<alto><Page WIDTH="12.5"><TextLine/></Page></alto>')
    (tmp_path / "notes.txt").write_text("nothing")
    described, refused = (CliRunner().invoke(main, ["inspect", str(tmp_path / n)]) for n in ("page.xml", "notes.txt"))
    assert "lines 1 words 0 width 12.5 height not given" in " ".join(described.stdout.split())
    assert refused.exit_code == 1
    assert "notes.txt: This is not valid JSON" in refused.stderr
