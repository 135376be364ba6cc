import pytest

from iiifwr.census.dating import year_of


@pytest.mark.parametrize(
    ("metadata", "year"),
    [
        ({"Date": "[ca. 1623-1625?]"}, 1623),
        ({"Erscheinungsjahr": "1543", "Digitalisierungsdatum": "2011"}, 1543),
        ({"Date de mise en ligne": "2011-03-04"}, None),
        ({"Publication": "Lyon, 1556. 640 p."}, 1556),
        ({"Dating": "c. 850"}, 850),
        ({"Shelfmark": "MS 1620", "Annotations": "1700"}, None),
    ],
)
def test_the_year_is_the_books_and_not_its_scans(metadata, year):
    assert year_of(metadata) == year
