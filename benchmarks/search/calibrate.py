"""Fit the strengths of one hand system, on writers that the default model never saw, and write calibration.json."""

import json
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.search.libraries import arguments, library
from benchmarks.search.trials import Book, b_cubed, bound, trials, written_books
from iiifwr.search import strength
from iiifwr.search.grouping import groups_in_book
from iiifwr.search.ranking import Pool, rank_books
from iiifwr.search.shards import widen
from iiifwr.search.strength import Calibration, features, upper_level

TRIALS, ROUNDS = 1500, 2
FITTED = 5
"""The best few books of each trial: it is their strengths that people read."""
START = Calibration(usual_chance=0, weights=(-5, 15, 0, 0, -1), kin=0)


def usual_chance(books: list[Book]) -> float:
    vectors = np.stack([Pool.of(widen(book.rows.packed), book.rows.ink).vector for book in books])
    writers = np.array([book.volume.writer for book in books])
    rows = zip(vectors @ vectors.T, writers, strict=True)
    return float(np.mean([upper_level(np.sort(row[writers != own])[-strength.RIVALS :]) for row, own in rows]))


def best_kin(books: list[Book], calibration: Calibration) -> float:
    """The cut that best recovers the hands of books that were bound from up to four."""
    rng = np.random.default_rng(0)
    bindings = [[books[n] for n in rng.permutation(len(books))[: rng.integers(1, 5)]] for _ in range(150)]
    bindings = [parts for parts in bindings if len({book.volume.writer for book in parts}) == len(parts)]

    def score(kin: float) -> float:
        scores = []
        for parts in bindings:
            rows = bound([book.rows for book in parts], 0)
            found = np.empty(len(rows), int)
            for n, group in enumerate(
                groups_in_book(rows, replace(calibration, kin=kin), calibration.usual_chance, 999)
            ):
                found[np.isin(rows.ids, group.samples)] = n
            scores.append(b_cubed(found, np.concatenate([book.rows.books for book in parts])))
        precision, recall = (np.concatenate(each).mean() for each in zip(*scores, strict=True))
        return precision * recall / (precision + recall)

    return float(max(np.arange(-3, 6, 0.5), key=score))


def fitted(books: list[Book]) -> Calibration:
    """Which samples are pooled depends on the weights, so the fit is repeated."""
    calibration = replace(START, usual_chance=usual_chance(books))
    for _ in range(ROUNDS):
        calibration = replace(calibration, kin=best_kin(books, calibration))
        terms, right = [], []
        for trial in trials(books, TRIALS):
            ranking = rank_books(trial.query, trial.gallery, calibration, FITTED)
            for each in ranking.candidates[:FITTED]:
                terms.append(features(each.similarity, ranking.chance, trial.query.ink, each.pool.ink, each.tries))
                right.append(trial.writer in trial.writers[each.book])
        model = LogisticRegression(C=100, fit_intercept=False, max_iter=1000).fit(np.array(terms), right)
        calibration = replace(calibration, weights=tuple(model.coef_[0].round(2).tolist()))
    return replace(calibration, usual_chance=round(calibration.usual_chance, 3), kin=best_kin(books, calibration))


def main() -> None:
    options = arguments(__doc__).parse_args()
    workspace, truth = library(options, "calibration")
    with workspace:
        calibration = fitted(written_books(workspace, truth))
    known = json.loads(strength.FILE.read_text()) | {options.hands: vars(calibration)}
    strength.FILE.write_text(json.dumps(known, indent=1) + "\n")
    print(calibration)


if __name__ == "__main__":
    main()
