"""The year of a book, from metadata in any library's wording."""

import re
from collections.abc import Mapping

_DATE_LABEL = re.compile(r"\bdat[aei]|datum|year|jahr|jaar|fecha|\ba[nñ]+(o|ée)\b|issued|creat|publi|imprint", re.I)
_OF_THE_SCAN = re.compile(r"digit|numéris|online|en ligne|scan|modif|record", re.I)
_YEAR = re.compile(r"(?<!\d)(?:[5-9]\d\d|1\d\d\d|20\d\d)(?!\d)")


def year_of(metadata: Mapping[str, str]) -> int | None:
    """The earliest year in the fields that date the book. Three digits count only where no four do."""
    labels = [label for label in metadata if _DATE_LABEL.search(label) and not _OF_THE_SCAN.search(label)]
    dates = " ".join(metadata[label] for label in labels)
    years = [int(year) for year in _YEAR.findall(dates)]
    return min([year for year in years if year >= 1000] or years, default=None)
