import pytest

from iiifwr import IiifwrError
from iiifwr.errors import NotFound


def test_a_book_is_found_by_key_source_or_part_of_its_label(workspace):
    book = workspace.books.find("tides")
    assert book.label == "A Discourse of the Tides"
    assert workspace.books.find(book.key) == workspace.books.find(book.source) == book


def test_a_name_that_fits_two_books_lists_their_keys(workspace):
    with pytest.raises(IiifwrError, match=f"2 books match.*{workspace.books.find('copy B').key}"):
        workspace.books.find("gardens")


@pytest.mark.parametrize("name", ["", "%", "' OR 1=1 --"])
def test_a_name_is_only_text(workspace, name):
    with pytest.raises(NotFound):
        workspace.books.find(name)
