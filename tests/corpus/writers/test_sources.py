import json

import openpyxl
import pytest

from iiifwr.corpus.writers import read_writers
from iiifwr.corpus.writers.cuttings import cut_page
from iiifwr.errors import IiifwrError
from tests.shared_data import DATA, needs_data
from tests.writer_sets import TEXTS, cut_out, folder_per_writer, save, write_page

ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Layout><Page WIDTH="1800" HEIGHT="780"><PrintSpace>
<TextBlock><TextLine HPOS="80" VPOS="80" WIDTH="1600" HEIGHT="160"><String CONTENT="the minimum of wine"/></TextLine>
</TextBlock></PrintSpace></Page></Layout></alto>"""


def labels(pages):
    return [(page.writer, page.document, page.split) for page in pages]


@pytest.fixture
def images(tmp_path):
    return folder_per_writer(tmp_path / "scans", pages=1)


def table(folder, *rows):
    path = folder / "set.csv"
    path.write_text("\n".join(rows), encoding="utf-8")
    return path


def test_folders_name_writers_and_documents_and_a_layout_beside_an_image_is_used(tmp_path):
    image = save(tmp_path / "Anna" / "letters" / "1.png", write_page("Anna", 0)[0])
    image.with_suffix(".xml").write_text(ALTO)
    save(tmp_path / "Bruno" / "1.png", write_page("Bruno", 0)[0])
    anna, bruno = pages = read_writers(tmp_path)
    assert labels(pages) == [("Anna", "letters", ""), ("Bruno", "", "")]
    assert [(line.box.whole(), line.text) for line in anna.load().lines] == [((40, 40, 800, 80), TEXTS[0])]
    assert len(cut_page(bruno).lines) == 3


def test_a_table_gives_the_same_pages_as_csv_and_as_xlsx(images):
    (images / "own.alto").write_text(ALTO)
    rows = [
        ["Writer", "Image", "Split", "Document", "Layout"],
        ["Anna", "Anna/0.png", "Train", "MS 1", "own.alto"],
        ["ANNA", "Bruno\\0.png", "train", "", ""],
        ["Chloé", "Chloé/0.png", "dev", "", ""],
        ["Chloe\u0301", "./Chloe\u0301/0.png", "dev", "", ""],
    ]
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(images / "set.xlsx")
    for path in (images / "set.xlsx", table(images, *map(";".join, rows))):
        pages = read_writers(path)
        assert labels(pages) == [("Anna", "MS 1", "train"), ("Anna", "", "train"), ("Chloé", "", "test")]
        assert [len(page.load().lines) for page in pages] == [1, 0, 0]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["image,writer", "lost.png,Anna"], "'lost.png', which is not a file"),
        (["image,writer", "Anna/0.png,"], "no writer for Anna/0.png"),
        (["image,writer", "Anna/0.png,Anna", "Anna/0.png,Bruno"], "both Anna and Bruno"),
        (["image,writer,split", "Anna/0.png,Anna,maybe"], "'maybe' is not a split"),
        (["image,scribe", "Anna/0.png,Anna"], "no column called writer"),
        (["image,writer"], "holds no page with a writer"),
    ],
)
def test_a_faulty_table_names_its_fault(images, rows, cause):
    with pytest.raises(IiifwrError, match=cause):
        read_writers(table(images, *rows))


def test_an_image_outside_the_writers_folders_is_refused(images):
    save(images / "loose.png", write_page("Anna", 1)[0])
    with pytest.raises(IiifwrError, match=r"loose\.png is in no writer's folder"):
        read_writers(images)


def test_an_index_has_outlines_in_pixels_for_ink_and_in_fractions_for_scans(images):
    rows = [
        {"path": "Anna/0.png", "writer": "A", "split": "dev", "scale": 1, "lines": [[0, 0, 450, 0, 450, 39]]},
        {"path": "Bruno/0.png", "writer": "B", "lines": [[0, 0, 0.5, 0, 0.5, 0.1]]},
        {"path": "print.png", "kind": "print"},
    ]
    (images / "index.jsonl").write_text("\n".join(map(json.dumps, rows)))
    scans = [page.load() for page in read_writers(images)]
    assert [(scan.is_ink, scan.lines[0].box.whole()) for scan in scans] == [(ink, (0, 0, 450, 39)) for ink in (1, 0)]
    (images / "index.jsonl").write_text('\n{"writer": "A"}')
    with pytest.raises(IiifwrError, match="Line 2 of"):
        read_writers(images)


def test_cvl_is_read_from_its_lines_and_words(tmp_path):
    root = tmp_path / "cvl-database-1-1"
    texts = ["the ill-fated wine"] * 11
    for part, number, writer in (("trainset", "0001", "Anna"), ("testset", "0052", "Bruno")):
        image, lines = write_page(writer, 0, texts)
        save(root / part / "pages" / f"{number}-1.tif", image)
        for row, line in enumerate(lines):
            save(root / part / "lines" / number / f"{number}-1-{row}.tif", cut_out(image, line.box))
        for n, word in enumerate(lines[0].words):
            save(root / part / "words" / number / f"{number}-1-0-{n}-{word.text}.tif", cut_out(image, word.box))

    pages = read_writers(tmp_path)
    assert labels(pages) == labels(read_writers(root)) == [("0001", "", "train"), ("0052", "", "test")]
    cut = cut_page(pages[1], short_lines=True, words=True)
    assert len(cut.lines) == 11
    assert [word.text for word in cut.words] == ["the", "ill-fated", "wine"]
    assert cut.words[1].ink.shape[1] > cut.words[2].ink.shape[1] > cut.words[0].ink.shape[1]


def test_iam_trains_on_writers_of_two_or_three_pages_and_drops_punctuation(tmp_path):
    forms = {f"a0{count}-00{n}u": f"00{count}" for count in (1, 2, 3, 4) for n in range(count)}
    image, lines = write_page("Anna", 0)
    for form in forms:
        save(tmp_path / "lines" / form[:3] / form / f"{form}-00.png", cut_out(image, lines[0].box))
    folder = tmp_path / "words" / "a01" / "a01-000u"
    for n, word in enumerate(lines[0].words[:3]):
        save(folder / f"a01-000u-00-0{n}.png", cut_out(image, word.box))
    (folder / "a01-000u-00-03.png").touch()
    lists = tmp_path / "ascii"
    lists.mkdir()
    (lists / "forms.txt").write_text("# a note\n" + "".join(f"{f} {w} 1 all 1 1 4 4\n" for f, w in forms.items()))
    with pytest.raises(IiifwrError, match="not all of IAM"):
        read_writers(tmp_path)

    words = ["ATI the", "NN minimum", ", ,", "NN wine"]
    (lists / "words.txt").write_text("".join(f"a01-000u-00-0{n} ok 150 1 2 3 4 {w}\n" for n, w in enumerate(words)))
    pages = read_writers(tmp_path)
    assert {page.writer: page.split for page in pages} == {"001": "test", "002": "train", "003": "train", "004": "test"}
    assert len(pages) == 10
    assert [word.text for word in cut_page(pages[0], words=True).words] == ["the", "minimum"]


@needs_data
def test_the_public_set_is_split_by_writer():
    pages = read_writers(DATA / "hands")
    train, test = ({page.writer for page in pages if page.split == split} for split in ("train", "test"))
    assert (len(train), len(test), len(train & test)) == (342, 118, 0)
