"""Remembering which forms of image request a host dislikes, so that they are not repeated on every page."""

from collections import Counter
from collections.abc import Iterable

_STRIKES = 2
_PAGES_BEFORE_ANOTHER_CHANCE = 50


class Forms:
    """A form is shunned once it has been of no use on two pages in a row on which another form worked."""

    def __init__(self) -> None:
        self._strikes: Counter[str] = Counter()

    def shuns(self, form: str) -> bool:
        if self._strikes[form] < _STRIKES:
            return False
        self._strikes[form] += 1
        return self._strikes[form] % _PAGES_BEFORE_ANOTHER_CHANCE != 0

    def failed(self, forms: Iterable[str]) -> None:
        self._strikes.update(forms)

    def worked(self, form: str) -> None:
        self._strikes[form] = 0
