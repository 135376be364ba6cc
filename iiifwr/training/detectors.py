"""Training any detector that offers a trainer, on the pages that are chosen here."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from iiifwr.errors import IiifwrError
from iiifwr.evaluation.marks.scoring import score_pages
from iiifwr.plugin import Detector, ModelChoice, Offer
from iiifwr.plugin.training import LabelledPage, Training
from iiifwr.runtime import content_hash
from iiifwr.training.folders import claim_folder


def train_detector(
    offer: Offer[Detector], training: Training, *, negative_ratio: float | None = None, workers: int = 1
) -> Path:
    """The trained weights. `training.pages` may include `dev` pages, which the trainer never sees."""
    if offer.train is None:
        raise IiifwrError(f"The detector {offer.name} cannot be trained. Choose another with --detector.")
    pages = [page for page in training.pages if page.split != "dev"]
    if not any(page.marked for page in pages if page.split == "train"):
        raise IiifwrError("No training page is marked. Label some marked pages, or put some in the `train` split.")
    if missing := next((page.path for page in pages if not page.path.is_file()), None):
        raise IiifwrError(f"{missing} is labelled but does not exist. Restore it or remove its label.")
    if shared := _books_in_two_splits(training.pages):
        training.report(f"Figures will flatter the model, since books such as {shared[0]} lie in two splits.")
    request = _request(offer.name, pages, training, negative_ratio)
    claim_folder(training.folder, request, " --start carries its weights over.")
    if negative_ratio is not None:
        pages = _with_hardest_clean(pages, offer, negative_ratio, workers)
    learnt = [page for page in pages if page.split == "train" and page.kind == "print"]
    marked = sum(page.marked for page in learnt)
    training.report(f"Training {offer.name} on {marked} marked and {len(learnt) - marked} clean printed pages.")
    return offer.train(replace(training, pages=pages))


def training_device(wanted: str) -> str:
    """What `auto`, `cpu` or `cuda` comes to for training: `cpu` or `cuda`."""
    if find_spec("torch") is None:
        raise IiifwrError("Training needs torch. Install it with: pip install 'iiifwr[train]'")
    from iiifwr.training.loop import Plan

    return Plan(steps=1, device=wanted).torch_device().type


def _with_hardest_clean(
    pages: Sequence[LabelledPage], offer: Offer[Detector], ratio: float, workers: int
) -> list[LabelledPage]:
    """Keep `ratio` clean training pages for each marked one: those that the packaged model scores highest."""
    printed = [page for page in pages if page.split == "train" and page.kind == "print"]
    clean = [page for page in printed if not page.marked]
    wanted = round(ratio * (len(printed) - len(clean)))
    if wanted >= len(clean):
        return list(pages)
    scores = score_pages(offer.name, offer.load(ModelChoice()), clean, workers).scores
    dropped = {clean[n] for n in (-scores).argsort(kind="stable")[wanted:]}
    return [page for page in pages if page not in dropped]


def _books_in_two_splits(pages: Sequence[LabelledPage]) -> list[str]:
    printed = [page for page in pages if page.kind == "print"]
    return sorted({p.book for p in printed if p.split == "train"} & {p.book for p in printed if p.split != "train"})


def _request(name: str, pages: Sequence[LabelledPage], training: Training, ratio: float | None) -> dict[str, object]:
    labels = sorted(
        repr((page.book, page.path.name, page.split, page.marked, page.boxes, page.forms)) for page in pages
    )
    return {
        "detector": name,
        "labels": hashlib.sha256("\n".join(labels).encode()).hexdigest()[:16],
        "negative ratio": ratio,
        "start": training.start and _contents(training.start),
        "hands": training.hands and _contents(training.hands),
        "fonts": training.fonts and _contents(training.fonts),
        "seed": training.seed,
    }


def _contents(path: Path) -> str:
    """A hash of a file, or of those in a folder. Names say nothing: every trained detector's folder is `model`."""
    return content_hash(*(file for file in [path, *sorted(path.rglob("*"))] if file.is_file()))
