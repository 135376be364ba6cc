import openpyxl
import pytest

from iiifwr.errors import IiifwrError
from iiifwr.tables import read_table

ROWS = [{"image": "a, b.jpg", "writer_id": "7", "note": ""}, {"image": "é.jpg", "writer_id": "8", "note": ""}]


def read(path):
    return read_table(path, ["image", "writer_id"], ["note"])


@pytest.mark.parametrize(
    "text",
    [
        'image,writer_id\n"a, b.jpg",7\né.jpg,8',
        "\ufeffsep=;\r\nMy pages;;\r\n;;\r\n Writer ID ;IMAGE;shelf\r\n7;a, b.jpg;x\r\n;;\r\n8;é.jpg\r\n",
        "Image\twriter-id\t\ra, b.jpg \t7\t\rImage\twriter-id\t\ré.jpg\t8\t\r",
        '```csv\nimage,writer_id\n"a,\xa0b.jpg",7\né.jpg,8\n```\n',
        'image, writer_id\n\n"a, b.jpg", "7",,\né.jpg, 8\n\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "table.csv").write_text(text, encoding="utf-8", newline="")
    assert read(tmp_path / "table.csv") == ROWS


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns(tmp_path):
    workbook = openpyxl.Workbook()
    sheet = workbook.create_sheet("Pages")
    for row in (["My pages"], [], [None, "Image", "Writer id"], [None, "a, b.jpg", 7.0, "?"], [None, "é.jpg", 8]):
        sheet.append(row)
    workbook.save(tmp_path / "table.xlsx")
    assert read(tmp_path / "table.xlsx") == ROWS


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"image;hand\na;b", "no column called writer_id"),
        (b"image,writer_id,Image\na,b,c", "two columns called image"),
        (b"image,writer_id\na, b.jpg,7", "more cells"),
        (b'image,writer_id\n"a.jpg,7\nb.jpg,8\n', "quot"),
        (b"image,writer_id\n\xe9.jpg,7", "UTF-8"),
        (b'image,writer_id\na.jpg,"7\nb.jpg,8\n', "never closed"),
        (b"PK\x03\x04 broken", "XLSX"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(tmp_path, data, words):
    (tmp_path / "table.csv").write_bytes(data)
    with pytest.raises(IiifwrError, match=words):
        read(tmp_path / "table.csv")
