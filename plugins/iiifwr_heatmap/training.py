"""`iiifwr train marks` for this detector: both networks are fitted, exported and calibrated."""

import math
import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from iiifwr.plugin import Box, ModelChoice
from iiifwr.plugin.training import LabelledPage, Training
from iiifwr.training.loop import Plan, Progress
from iiifwr.training.marks.calibrate import fit_scores
from iiifwr.training.marks.compose import Composer
from iiifwr.training.marks.crops import composing
from iiifwr.training.marks.export import export
from iiifwr.training.marks.fit import Diet, fit
from iiifwr.training.marks.leaves import read_leaf
from iiifwr.training.marks.network import load_network, save_network
from iiifwr_heatmap.calibration import Calibration
from iiifwr_heatmap.detector import PACKAGED, HeatmapDetector

DIETS = {
    "cuda": {"page": Diet(72, 320, 1.2e-3), "closer": Diet(128, 192, 1.2e-3)},
    "cpu": {"page": Diet(8, 256, 1e-4), "closer": Diet(8, 160, 1e-4)},
}
EPOCHS = {"cuda": 300, "cpu": 10}
"""An epoch is one crop for each page."""
MOST_WORKERS = 12
CROP, SCALES = 384, (0.6, 1.25)
EXAMPLES = 32
LEAST_TO_CALIBRATE = 10
"""Marked pages, and as many clean ones."""


def train(training: Training) -> Path:
    start, model, tally = training.start or PACKAGED, training.folder / "model", training.folder / "epochs.txt"
    done = int(tally.read_text()) if tally.is_file() else None
    epochs = training.epochs or (None if training.seconds else EPOCHS[training.device])
    if done is not None:
        if not epochs or epochs <= done:
            return model
        start = model
    training = replace(training, epochs=epochs and epochs - (done or 0))
    earlier = HeatmapDetector(ModelChoice(start, "cpu"))
    pages = [_boxed(page, earlier) for page in training.pages if page.split == "train"]
    composer = Composer(pages, training.hands, training.fonts, CROP, SCALES)
    composer.learn_from(earlier)
    model.mkdir(exist_ok=True)
    workers = min((os.cpu_count() or 1) - 1, MOST_WORKERS) if training.device == "cuda" else 0
    with composing(composer, workers, training.seed) as crops:
        for name, diet in DIETS[training.device].items():
            fitted, checkpoint = training.folder / f"{name}.safetensors", training.folder / f"{name}.checkpoint"
            if not fitted.is_file():
                network = load_network(start / fitted.name)
                fit(network, crops, diet, _plan(training, name, len(pages) / diet.crops), checkpoint)
                save_network(network, fitted)
    weights = [training.folder / f"{name}.safetensors" for name in DIETS[training.device]]
    for file in weights:
        shutil.copy(file, model)
    finish(model, composer, training.pages, earlier.calibration)
    tally.write_text(str(epochs or 0))
    for file in weights:
        file.unlink()
    return model


def finish(model: Path, composer: Composer, pages: Sequence[LabelledPage], fallback: Calibration) -> None:
    """Export the two networks in the folder, and calibrate their scores if enough pages were set aside for it."""
    rng = np.random.default_rng(0)
    examples = [composer(rng)[0] for _ in range(EXAMPLES)]
    for name in DIETS["cpu"]:
        export(load_network(model / f"{name}.safetensors"), model / f"{name}.onnx", examples)
    fallback.write(model)
    aside = [page for page in pages if page.split == "calibration" and page.kind == "print"]
    marked = sum(page.marked for page in aside)
    if min(marked, len(aside) - marked) >= LEAST_TO_CALIBRATE:
        detector = HeatmapDetector(ModelChoice(model, "cpu"))
        detector.calibration = Calibration(1, 0, 0.5)
        scores = [detector.detect(read_leaf(page).image).score for page in aside]
        Calibration(*fit_scores(aside, scores)).write(model)


def _plan(training: Training, name: str, steps_an_epoch: float) -> Plan:
    def report(progress: Progress) -> None:
        training.report(f"The {name} network: {progress.done:.0%} done, loss {progress.loss:.3f}")

    steps = training.epochs and math.ceil(training.epochs * steps_an_epoch)
    return Plan(steps, training.seconds and training.seconds / 2, training.seed, training.device, report)


def _boxed(page: LabelledPage, detector: HeatmapDetector) -> LabelledPage:
    """A page that is only known to be marked is taken to have its marks where the detector suspects them."""
    if not page.marked or page.boxes or page.lines:
        return page
    image = read_leaf(page).image
    found, frame = detector.detect(image).marks, Box(0, 0, *image.shape[1::-1])
    likely = [mark for mark in found if mark.score >= found[0].score / 2]
    return replace(page, boxes=tuple(mark.box.moved(frame, Box(0, 0, 1, 1)) for mark in likely))
