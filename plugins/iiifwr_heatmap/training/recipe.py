"""`iiifwr train marks` for this detector: both networks are fitted, exported and calibrated."""

import math
import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from iiifwr.plugin import Box, ModelChoice
from iiifwr.plugin.training import (
    Composer,
    CropRing,
    LabelledPage,
    Plan,
    Training,
    TrainingProgress,
    composing,
    read_leaf,
    remove_checkpoints,
)
from iiifwr_heatmap import calibration, roles
from iiifwr_heatmap.calibration import ScoreCurve
from iiifwr_heatmap.detector import PACKAGED, HeatmapDetector
from iiifwr_heatmap.training.calibrate import fit_scores
from iiifwr_heatmap.training.export import export
from iiifwr_heatmap.training.fit import Step, fit
from iiifwr_heatmap.training.mining import mine
from iiifwr_heatmap.training.network import load_network, save_network
from iiifwr_heatmap.training.role_fitting import fit_roles

NETWORKS = ("page", "closer")
STEPS = {
    "adapt": (Step(8, 256, 1e-4), Step(8, 128, 1e-4)),
    "cpu": (Step(24, 256, 5e-4), Step(28, 128, 4e-4)),
    "cuda": (Step(72, 320, 1e-3), Step(96, 160, 1e-3)),
}
"""Without a set of hands to compose from, large steps would make the networks forget other people's writing."""
EPOCHS = {"adapt": 10, "cpu": 200, "cuda": 600}
"""In an epoch the page network sees one crop for each page, and the closer one takes as many steps."""
MOST_WORKERS = 12
CROP, SCALES = 384, (0.6, 1.25)
EXAMPLES = 32
COMPOSED = "composed pages"
LEAST_TO_CALIBRATE = 10
"""Marked pages, and as many clean ones."""
MODEL, TALLY = "model", "epochs.txt"
DRAFT, READY = "draft", "ready"
"""A new model and its tally are written in the first folder, which gets the second name once they are whole."""


def train(training: Training) -> Path:
    _put_in_place(training.folder)
    start, model, tally = training.start or PACKAGED, training.folder / MODEL, training.folder / TALLY
    pace = training.device if training.hands else "adapt"
    done = int(tally.read_text()) if tally.is_file() else None
    epochs = training.epochs or (None if training.seconds else EPOCHS[pace])
    if done is not None:
        if not epochs or epochs <= done:
            return model
        start = model
    training = replace(training, epochs=epochs and epochs - (done or 0))
    pages = _boxed([page for page in training.pages if page.split == "train"])
    composer = Composer(pages, training.hands, training.fonts, CROP, SCALES)
    draft = training.folder / DRAFT
    (draft / MODEL).mkdir(parents=True, exist_ok=True)
    workers = min((os.cpu_count() or 1) - 1, MOST_WORKERS) if training.device == "cuda" else 0
    steps = training.epochs and math.ceil(training.epochs * len(pages) / STEPS[pace][0].crops)
    with composing(composer, workers, training.seed) as crops:
        taken = _fit_both(training, start, crops, STEPS[pace], steps)
    finish(draft / MODEL, composer, training.pages, start)
    (draft / TALLY).write_text(str((done or 0) + taken * STEPS[pace][0].crops // len(pages)))
    draft.rename(training.folder / READY)
    _put_in_place(training.folder)
    return model


def _put_in_place(folder: Path) -> None:
    """Replace the last model with one that is ready, if there is one. An interrupted call is made good by the next."""
    if (ready := folder / READY).is_dir():
        remove_checkpoints(folder)
        shutil.copytree(ready, folder, dirs_exist_ok=True)
        shutil.rmtree(ready)


def _fit_both(training: Training, start: Path, crops: CropRing, sizes: Sequence[Step], steps: int | None) -> int:
    """Write both networks into the draft, and give the steps that the page network has taken.

    They train side by side, since they share the crops, and two small networks use two cores better than one does.
    """
    stopped, threads = threading.Event(), torch.get_num_threads()

    def fit_one(name: str, step: Step) -> int:
        def before_step(rng: np.random.Generator) -> None:
            if stopped.is_set():
                raise CancelledError
            if name == "page":
                mine(network, crops.composer, rng)

        def report(progress: TrainingProgress) -> None:
            training.report(
                f"The {name} network: {progress.done:.0%} done, step {progress.step}, loss {progress.loss:.3f}"
            )

        network = load_network(start / f"{name}.safetensors")
        plan = Plan(steps, training.seconds, training.seed, training.device, report)
        progress = fit(network, crops, step, plan, training.folder / f"{name}.checkpoint", before_step)
        save_network(network, training.folder / DRAFT / MODEL / f"{name}.safetensors")
        return progress.step

    with ThreadPoolExecutor(initializer=torch.set_num_threads, initargs=(max(threads // 2, 1),)) as pool:
        try:
            fits = [pool.submit(fit_one, *each) for each in zip(NETWORKS, sizes, strict=True)]
            finished, _ = wait(fits, None, FIRST_EXCEPTION)
        finally:
            stopped.set()
    torch.set_num_threads(threads)
    for each in finished:
        each.result()
    return fits[0].result()


def finish(model: Path, composer: Composer, pages: Sequence[LabelledPage], start: Path) -> None:
    """Export the folder's two networks, and fit the scores and the roles anew where the pages suffice."""
    rng = np.random.default_rng(0)
    examples = [composer(rng).image for _ in range(EXAMPLES)]
    for name in NETWORKS:
        export(load_network(model / f"{name}.safetensors"), model / f"{name}.onnx", examples)
    for name in (calibration.FILE, roles.FILE):
        (model / name).write_bytes(((start if (start / name).is_file() else PACKAGED) / name).read_bytes())
    detector = HeatmapDetector(ModelChoice(model, "cpu"))
    if fitted := fit_roles(detector, pages):
        fitted.write(model)
    aside = [page for page in pages if page.split == "calibration" and page.kind == "print"]
    marked = sum(page.marked for page in aside)
    if min(marked, len(aside) - marked) >= LEAST_TO_CALIBRATE:
        detector.calibration = ScoreCurve(1, 0, 0.5)
        scored = [(page, detector.detect(image).score) for page, image in _with_composed(aside, composer)]
        ScoreCurve(*fit_scores(*zip(*scored, strict=True))).write(model)


def _with_composed(
    pages: Sequence[LabelledPage], composer: Composer
) -> Iterator[tuple[LabelledPage, NDArray[np.uint8]]]:
    """The pages, and each clean one again with a mark laid on it, since few real ones are faint or wordless."""
    rng = np.random.default_rng(0)
    for page in pages:
        yield page, (image := read_leaf(page).image)
        if not page.marked and (marked := composer.with_one_mark(image, rng)) is not None:
            yield replace(page, book=COMPOSED, marked=True, boxes=None), marked


def _boxed(pages: Sequence[LabelledPage]) -> list[LabelledPage]:
    """A page that is only known to be marked is taken to have its marks where the packaged detector suspects them."""
    unplaced = {page for page in pages if page.marked and not page.boxes and not page.lines}
    if not unplaced:
        return list(pages)
    detector = HeatmapDetector(ModelChoice(device="cpu"))
    return [_with_guesses(page, detector) if page in unplaced else page for page in pages]


def _with_guesses(page: LabelledPage, detector: HeatmapDetector) -> LabelledPage:
    image = read_leaf(page).image
    found, frame = detector.detect(image).marks, Box(0, 0, *image.shape[1::-1])
    likely = [mark.moved(frame, Box(0, 0, 1, 1)) for mark in found if mark.score >= found[0].score / 2]
    return replace(page, boxes=tuple(mark.box for mark in likely), forms=tuple(mark.form for mark in likely))
