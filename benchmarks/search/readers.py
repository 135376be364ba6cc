"""The composed reader test, the precision of strengths, and suggested hands, all on development writers."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from benchmarks.mixed_writers import ALL_WRITERS, LEFT_OUT
from benchmarks.search.libraries import arguments, library, written_books
from iiifwr import Workspace
from iiifwr.evaluation.bootstrap import bootstrap_mean
from iiifwr.search.clustering import distinct_hands, groups_in_book, hands_in_order
from iiifwr.search.codes import widen
from iiifwr.search.ranking import Pool, rank_books
from iiifwr.search.records import Query
from iiifwr.search.strength import STRENGTHS, Calibration, in_words
from iiifwr.training.hands.trials import Book, Trial, Volume, b_cubed, bound, gallery_of, trials

TRIALS = 2000
ADDED_BOOKS = 20


def other_book_first(workspace: Workspace, truth: dict[str, Volume], printed: bool) -> str:
    """Each book is the query, among all books of its kind. One in which nothing was found counts as a miss."""
    kind = {key: volume for key, volume in truth.items() if volume.printed == printed}
    counts = Counter(volume.writer for volume in kind.values())
    asked = {key: volume.writer for key, volume in kind.items() if counts[volume.writer] == 2}
    right = []
    for key, writer in asked.items():
        found = workspace.search.find(Query(books=[key]), limit=len(truth)).books
        right.append(next((kind[each.book.key].writer for each in found if each.book.key in kind), None) == writer)
    share = bootstrap_mean(list(asked.values()), right).percent()
    return f"{share}% of {len(asked)} queries, {len(set(asked.values()))} writers, {len(kind) - 1} other books"


def strengths(searches: Iterable[Trial], calibration: Calibration) -> None:
    rows, unmatched = [], []
    for trial in searches:
        ranked = rank_books(trial.query, trial.gallery, calibration, len(trial.writers)).candidates
        said = [(in_words(each.probability) or "withheld", trial.writer in trial.writers[each.book]) for each in ranked]
        rows += [(trial.writer, *each) for each in said]
        if not any(right for _, right in said):
            unmatched.append(said[0][0] not in ("strong", "likely"))
    true_matches = sum(right for *_, right in rows)
    for word in [*dict(STRENGTHS), "withheld"]:
        if own := [(writer, right) for writer, said, right in rows if said == word]:
            writers, right = zip(*own, strict=True)
            precision = bootstrap_mean(writers, right).percent()
            print(f"  {word:9}{precision}% right, of {len(own)}; {sum(right) / true_matches:.0%} of the true matches")
    print(f"  no match is claimed for {np.mean(unmatched):.1%} of the {len(unmatched)} queries that have none")


def page_count(books: list[Book], calibration: Calibration) -> str:
    """A wrong book is bound with many others, and so has a far better best sample. Does it overtake the right one?"""
    rng = np.random.default_rng(0)
    ahead = []
    for asked in books:
        others = [books[n].rows for n in rng.permutation(len(books)) if books[n].volume.writer != asked.volume.writer]
        query = Pool.of(widen(asked.rows.packed[:1]), asked.rows.ink[:1])
        alone = [bound([rows], n) for n, rows in enumerate(others[ADDED_BOOKS : ADDED_BOOKS + 40], 1)]
        gallery = gallery_of([bound(others[:ADDED_BOOKS], 0), *alone])
        order = [each.book for each in rank_books(query, gallery, calibration, len(alone) + 1).candidates]
        by_best = list(dict.fromkeys(gallery.rows().books[gallery.nearest(query.vector, len(gallery))].tolist()))
        ahead.append((order[0] == 0, by_best[0] == 0))
    ours, plain = np.mean(ahead, axis=0)
    return f"first for {ours:.1%} of queries; by its best sample {plain:.1%}; an even share is {1 / 41:.1%}"


def within_books(books: list[Book], calibration: Calibration) -> None:
    """On books bound from one to four writers' books."""
    rng = np.random.default_rng(0)
    for printed in (True, False):
        own = list({book.volume.writer: book for book in books if book.volume.printed == printed}.values())
        scores, changes = [], Counter()
        for _ in range(300):
            parts = [own[n].rows for n in rng.permutation(len(own))[: rng.integers(1, 5)]]
            rows, truth = bound(parts, 0), np.concatenate([part.books for part in parts])
            groups = groups_in_book(rows, calibration, calibration.usual_background, len(rows))
            scores.append(b_cubed(sum(n * np.isin(rows.ids, group.samples) for n, group in enumerate(groups)), truth))
            hands = distinct_hands(groups, rows, calibration, calibration.usual_background) or groups[:1]
            order = hands_in_order(rows, [group.pool for group in hands], calibration, calibration.usual_background)
            changes.update(zip(np.diff(order) != 0, np.diff(truth) != 0, strict=True))
        precision, recall = (np.concatenate(each).mean() for each in zip(*scores, strict=True))
        print(
            f"  within {'printed books' if printed else 'manuscripts'}: precision {precision:.1%}, recall {recall:.1%}"
        )
    both, extra, missed = changes[True, True], changes[True, False], changes[False, True]
    print(f"  changes of hand: {both / (both + extra):.1%} shown are real, {both / (both + missed):.1%} are shown")


def across_books(workspace: Workspace, books: list[Book]) -> str:
    """A sample in no suggestion of a shared hand stays with its own book's group."""
    ids = np.concatenate([book.rows.ids for book in books])
    writers = np.concatenate([[book.volume.writer] * len(book.rows) for book in books])
    suggestions = [each for book in workspace.books.all() for each in workspace.hands.suggest(book.key, limit=999)]
    found = -ids
    for number, suggestion in enumerate(suggestions + workspace.hands.suggest(limit=9999)):
        found[np.isin(ids, suggestion.samples)] = number
    precision, recall = b_cubed(found, writers)
    return f"precision {precision.mean():.1%}, recall {recall.mean():.1%}, of {len(ids)} samples"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=("dev", "calibration"), default="dev")
    options = parser.parse_args()
    workspace, truth = library(options, options.split)
    with workspace:
        books, calibration = written_books(workspace, truth), workspace.search.calibration
        for heading, without in LEFT_OUT.items():
            kept = {key: volume for key, volume in truth.items() if volume.writer not in without}
            print(heading)
            print("Composed readers, other book first:", other_book_first(workspace, kept, printed=True))
            print("Composed manuscripts, other book first:", other_book_first(workspace, kept, printed=False))
            print("Strengths, when half the queries have no match:")
            strengths(trials([book for book in books if book.volume.writer not in without], TRIALS), calibration)
        print(ALL_WRITERS)
        print(f"A wrong book of {ADDED_BOOKS} books' pages:", page_count(books, calibration))
        print("Suggested hands, B-cubed:")
        within_books(books, calibration)
        print("  across books:", across_books(workspace, books))
    workspace, truth = library(options, options.split, mirrored=True)
    with workspace:
        print("Strengths in an unfamiliar script (mirrored manuscripts):")
        strengths(trials(written_books(workspace, truth), TRIALS), calibration)


if __name__ == "__main__":
    main()
