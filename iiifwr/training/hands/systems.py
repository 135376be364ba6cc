"""Training any hand system into a model folder, which `--hands-model` takes."""

import hashlib
import json
import random
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

from iiifwr.analyse import calibrations
from iiifwr.analyse.hands import HandSystem, folder_of, load_system, offers_for
from iiifwr.corpus.writers import WriterPage
from iiifwr.corpus.writers.cuttings import Cutting, cut_page
from iiifwr.corpus.writers.splits import for_testing, note_training
from iiifwr.errors import IiifwrError
from iiifwr.plugin import ModelChoice
from iiifwr.plugin.hands import HandTraining
from iiifwr.plugin.registry import Plugins
from iiifwr.runtime import content_hash
from iiifwr.training.folders import RECORD, claim_folder
from iiifwr.training.hands import calibration
from iiifwr.training.hands.card import CARD, write_card
from iiifwr.training.loop import Plan, remove_checkpoints

_EXTRACTOR_DONE = "extractor-done.json"
"""Holds the facts so far, so that an interruption while the encoder trains does not repeat the extractor."""
_LINES_PER_PAGE = 16
_FEWEST_LINES = 8
_MOST_LINES = 20_000
"""A sample of so many is enough to learn from, and bounds memory."""


def train_hands(
    plugins: Plugins, name: str, pages: Sequence[WriterPage], out: Path, plan: Plan, *, from_scratch: bool = False
) -> HandSystem:
    """Train the system called `name`, and calibrate it on some of the writers, who are kept out of its training.

    The same call after an interruption goes on from there.
    """
    extractor, encoder = offers_for(plugins, name)
    if not (extractor.train or encoder.train):
        raise IiifwrError(f"Neither {extractor.name} nor {encoder.name} can be trained. Choose others with --hands.")
    if from_scratch and not extractor.train:
        raise IiifwrError(f"{name} has no network to train from scratch. Leave --from-scratch out.")
    packaged = None if from_scratch else extractor.load(ModelChoice(device="cpu"))
    facts: dict[str, object] = {
        "extractor at the start": f"packaged, {packaged.model}" if packaged else "untrained on handwriting",
        "seed": plan.seed,
    }
    plan.torch_device()
    if (out / CARD).is_file() and not (out / RECORD).is_file():
        # A workspace made with a model needs that model for every later search.
        raise IiifwrError(f"{out} already holds a finished model. Name a new folder with --out.")
    claim_folder(out, facts | {"system": name, "pages": _contents(pages), "length": [plan.steps, plan.seconds]})
    start, trained = folder_of(packaged) if packaged else None, ModelChoice(out, "cpu")
    set_aside = calibration.writers_to_set_aside(pages, plan.seed)
    learnt = [page for page in pages if page.writer not in set_aside]
    lines = cache(partial(training_lines, learnt, plan.seed))
    training = HandTraining(learnt, lines, out, start, plan, encoder.name, partial(extractor.load, trained), facts)

    if not (done := out / _EXTRACTOR_DONE).is_file():
        if start:
            others = shutil.ignore_patterns(
                *(f"{each}.safetensors" for each in plugins.encoders), "*.md", "*.py", "__*", calibrations.FILE
            )
            shutil.copytree(start, out, ignore=others, copy_function=shutil.copyfile, dirs_exist_ok=True)
        if extractor.train:
            extractor.train(training)
        jointly = (out / f"{encoder.name}.safetensors").is_file()
        done.write_text(json.dumps([facts, jointly], default=str), encoding="utf-8")
    earlier, jointly = json.loads(done.read_bytes())
    facts |= earlier
    if encoder.train and not jointly:
        encoder.train(training)

    system = load_system(plugins, name, trained)
    facts["calibration"] = "none, so its matches have an order and no strengths"
    if fitted := calibration.calibrate(system, [page for page in pages if page.writer in set_aside]):
        calibrations.write_calibration(out, system.model, fitted)
        facts["calibration"] = f"on {len(set_aside)} other writers"
    note_training(out, learnt)
    write_card(out, system, learnt, facts)
    remove_checkpoints(out)
    done.unlink()
    (out / RECORD).unlink()
    return system


def calibrate_hands(
    plugins: Plugins, name: str, choice: ModelChoice, pages: Sequence[WriterPage], out: Path
) -> HandSystem:
    """Copy a model to `out` as it is, with a calibration on those of the writers that it has not learnt from."""
    system = load_system(plugins, name, choice)
    if out.is_dir() and any(out.iterdir()):
        raise IiifwrError(f"{out} already holds files. Name a new folder with --out.")
    unseen = for_testing(pages, [system.folder] if system.folder else [])
    if not (fitted := calibration.calibrate(system, unseen)):
        raise IiifwrError(
            f"A calibration needs {calibration.FEWEST_WRITERS} writers with writing on two pages each, who are in no "
            "training split and whom the model has not learnt from. Add writers."
        )
    if system.folder:
        others = shutil.ignore_patterns("*.py", "__*")
        shutil.copytree(system.folder, out, ignore=others, copy_function=shutil.copyfile, dirs_exist_ok=True)
    out.mkdir(parents=True, exist_ok=True)
    calibrations.write_calibration(out, system.model, fitted)
    return system


def training_lines(pages: Sequence[WriterPage], seed: int) -> tuple[list[Cutting], list[str]]:
    """Lines, and the writer of each."""
    most_pages = _MOST_LINES // _LINES_PER_PAGE
    if len(pages) > most_pages:
        pages = random.Random(seed).sample(pages, most_pages)
    with ThreadPoolExecutor(4) as pool:
        cut = list(pool.map(lambda page: cut_page(page, _LINES_PER_PAGE).lines, pages))
    writers = [page.writer for page, lines in zip(pages, cut, strict=True) for _ in lines]
    if len(writers) < _FEWEST_LINES or len(set(writers)) < 2:
        raise IiifwrError(
            f"Training needs {_FEWEST_LINES} lines of writing by two writers or more, "
            f"and found {len(writers)} by {len(set(writers))}. Add pages."
        )
    return [line for lines in cut for line in lines], writers


def _contents(pages: Sequence[WriterPage]) -> str:
    """A hash of the writers, pictures and lines, since a scan can be replaced under its old name."""

    def of_page(page: WriterPage) -> str:
        scan = page.load()
        return f"{page.writer} {hashlib.sha256(scan.image.tobytes() + repr(scan.lines).encode()).hexdigest()}"

    with ThreadPoolExecutor(4) as pool:
        return content_hash(recipe="\n".join(sorted(pool.map(of_page, pages))))
