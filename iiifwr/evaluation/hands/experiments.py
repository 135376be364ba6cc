"""Running the five experiments."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from iiifwr.analyse.hands import HandSystem
from iiifwr.corpus.writers import WriterPage
from iiifwr.corpus.writers.cuttings import cut_page
from iiifwr.errors import IiifwrError
from iiifwr.evaluation.hands.metrics import Ignored, Samples, Scores, retrieve
from iiifwr.evaluation.hands.vectors import (
    FEATURES_PER_LINE,
    HALF_PAGE,
    LINE,
    MERGED_LINES,
    PAGE,
    WORD,
    Kind,
    PageVectors,
    page_vectors,
)

COMMONEST_WORDS = 20
LEVELS, FEATURES, SHORT_QUERIES, MERGED, WORDS = "levels", "features per line", "short queries", "merged lines", "words"

Outcome = tuple[WriterPage, PageVectors | str]
"""A page with its vectors, or with the reason why it has none."""


@dataclass(frozen=True)
class Result:
    experiment: str
    case: str
    """A level, a number of features or lines, or a word."""
    ignored: Ignored
    scores: Scores


@dataclass(frozen=True)
class HandsEvaluation:
    """One system on one set. A case in which no query has a hit to find has no result."""

    system: str
    model: str
    counts: dict[str, int]
    left_out: dict[str, str]
    """Why, by the page's name."""
    results: list[Result]

    def cases(self, experiment: str, ignored: Ignored) -> dict[str, Scores]:
        return {r.case: r.scores for r in self.results if (r.experiment, r.ignored) == (experiment, ignored)}


def encode_pages(
    system: HandSystem,
    pages: Sequence[WriterPage],
    *,
    most_lines: int | None = None,
    short_lines: bool = False,
    workers: int = 1,
    page_done: Callable[[], object] = lambda: None,
) -> list[Outcome]:
    def encode(page: WriterPage) -> PageVectors | str:
        try:
            cut = cut_page(page, most_lines, short_lines=short_lines, words=True)
        except (IiifwrError, OSError) as error:
            return str(error)
        finally:
            page_done()
        return page_vectors(system, cut) if cut.lines else "No writing was found on it."

    with threadpool_limits(1), ThreadPoolExecutor(workers) as pool:
        return list(zip(pages, pool.map(encode, pages), strict=True))


def evaluate(system: HandSystem, outcomes: Sequence[Outcome], label: str = "") -> HandsEvaluation:
    left_out = {page.name: cause for page, cause in outcomes if isinstance(cause, str)}
    encoded = _Encoded([(page, vectors) for page, vectors in outcomes if not isinstance(vectors, str)])
    results = list(_experiments(encoded))
    if not results:
        causes = "".join(f" {name} was left out: {cause}" for name, cause in list(left_out.items())[:1])
        raise IiifwrError(f"No writer has two samples, so there is nothing to find. Add pages.{causes}")
    return HandsEvaluation(label or system.name, system.model, encoded.counts(), left_out, results)


class _Encoded:
    """The vectors of all pages."""

    def __init__(self, pages: Sequence[tuple[WriterPage, PageVectors]]) -> None:
        self._vectors = [vectors for _, vectors in pages]
        self._writers = np.unique([page.writer for page, _ in pages], return_inverse=True)[1]
        self._documents = np.unique([page.document for page, _ in pages], return_inverse=True)[1]
        self.words = [word for vectors in self._vectors for word in vectors.words]

    def samples(self, kind: Kind) -> Samples | None:
        found = {n: vectors.by_kind[kind] for n, vectors in enumerate(self._vectors) if kind in vectors.by_kind}
        if not found:
            return None
        page = np.repeat(list(found), [len(rows) for rows in found.values()])
        return Samples(np.concatenate(list(found.values())), self._writers[page], self._documents[page], page)

    def counts(self) -> dict[str, int]:
        return {
            "writers": len(set(self._writers)),
            "pages": len(self._vectors),
            "lines": sum(len(vectors.by_kind[LINE]) for vectors in self._vectors),
            "words": len(self.words),
            "words cut at gaps": sum(vectors.words_at_gaps for vectors in self._vectors),
        }


def _experiments(encoded: _Encoded) -> Iterator[Result]:
    pages, words = encoded.samples(PAGE), encoded.samples(WORD)
    for level, kind in (("page", PAGE), ("line", LINE), ("word", WORD)):
        yield from _results(LEVELS, level, encoded.samples(kind))
    for count in FEATURES_PER_LINE:
        yield from _results(FEATURES, str(count), encoded.samples(("features", count)))
    for query, kind in (("line", LINE), ("half page", HALF_PAGE), ("page", PAGE)):
        yield from _results(SHORT_QUERIES, query, encoded.samples(kind), gallery=pages)
    for count in MERGED_LINES:
        yield from _results(MERGED, str(count), encoded.samples(("lines", count)))
    if words:
        texts = np.array(encoded.words)
        for word, _ in Counter(filter(None, encoded.words)).most_common(COMMONEST_WORDS):
            yield from _results(WORDS, word, words.take(np.flatnonzero(texts == word)))


def _results(experiment: str, case: str, queries: Samples | None, gallery: Samples | None = None) -> Iterator[Result]:
    """Without a gallery, each query is sought among the others."""
    # With one writer's samples alone, every answer is right and the figure means nothing.
    if queries is None or len(set((gallery or queries).writers)) < 2:
        return
    strict: tuple[Ignored, ...] = ("same page", "same document")
    for ignored, scores in retrieve(queries, gallery or queries, strict if gallery else ("itself", *strict)).items():
        yield Result(experiment, case, ignored, scores)
