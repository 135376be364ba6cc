"""What a search by hand has come to, in words."""

from collections.abc import Sequence
from dataclasses import replace

from iiifwr.records.writing import Query
from iiifwr.search.records import BookMatch, Matches, Outcome
from iiifwr.search.strength import ENOUGH_INK, in_percent

NO_HANDWRITING = (
    "Too little writing: no handwriting was found, and print and pictures are not compared. "
    "If a faint note was missed, draw a box round it, or cut the image down to it, and search with that."
)
NO_INK_IN_BOX = "Too little writing: your box holds less ink than a letter or two. Draw it round a whole word or more."
LEFT_OUT = " Libraries' marks are left out too, and so is ink that another book has stroke for stroke."
UNDETECTED = " The detector sees no handwriting in your box, so all its ink was compared. Leave print out of it."
IN_A_CROWD = (
    " Many books are very like it: either they share this hand, or the model can hardly tell hands apart in this "
    "script."
)
UNCALIBRATED = (
    "This hand model has no calibration, so books are given in order, without strengths. "
    "`iiifwr train hands --only-calibrate` makes one."
)
UNFAMILIAR = "The model does not know writing like this well enough to say how sure the books without a strength are."


def why_nothing_in(query: Query) -> str:
    if query.boxes or query.marks:
        return NO_INK_IN_BOX
    return NO_HANDWRITING + LEFT_OUT * bool(query.books and not query.library_marks)


def outcome_of(books: Sequence[BookMatch], ink: float, *, is_calibrated: bool) -> tuple[Outcome, str]:
    """It is the model's own: what a person has chosen is counted apart."""
    chosen = sum(match.chosen for match in books)
    yours = f" People have put this hand in {chosen} of these books." * bool(chosen)
    withheld = any(match.strength is None and not match.chosen for match in books)
    counts = {word: sum(match.strength == word for match in books) for word in ("strong", "likely")}
    if found := sum(counts.values()):
        told = " and ".join(f"{count} {word}" for word, count in counts.items() if count)
        message = f"{told} match{'es' if found > 1 else ''}. Compare the letter forms before you rely on one."
        return "match", message + f" {UNFAMILIAR}" * withheld + yours
    if ink < ENOUGH_INK:
        return "too little writing", "Too little writing to tell the hand. Add more of it: a line or two is enough."
    if not books:
        return "no convincing match", "No convincing match: there is no other handwriting here to compare."
    if not is_calibrated:
        return "unrated", UNCALIBRATED + yours
    if withheld:
        return "unrated", f"{UNFAMILIAR} They are in order; compare the letter forms.{yours}"
    return "no convincing match", f"No convincing match. These books come nearest, but something always does.{yours}"


def noting_gone(matches: Matches, gone: int, what: str = "piece", *, maybe_unpublished: bool = False) -> Matches:
    parts = f"One {what} of this search is" if gone == 1 else f"{gone} {what}s of this search are"
    where = "not here or not published" if maybe_unpublished else "no longer here"
    note = f"{parts} {where}, so the rest was used. " * bool(gone)
    return replace(matches, gone=matches.gone + gone, message=note + matches.message)


def standing(match: BookMatch) -> str:
    """For a line of a table or a label."""
    rated = None if match.probability is None else f"{match.strength}, {in_percent(match.probability)}"
    if match.chosen:
        return "a person put the hand in this book" + f"; by the model alone {rated}" * bool(rated)
    return rated or "no strength given"
