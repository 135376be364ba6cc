"""Training any hand system into a model folder, which `--hands-model` takes."""

import json
import random
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from iiifwr.analyse.hands import HandSystem, load_system
from iiifwr.corpus.writers import WriterPage
from iiifwr.corpus.writers.cuttings import Cutting, cut_page
from iiifwr.corpus.writers.splits import fingerprints, note_training
from iiifwr.errors import IiifwrError
from iiifwr.plugin import ModelChoice
from iiifwr.plugin.hands import Extractor
from iiifwr.plugin.registry import Plugins
from iiifwr.runtime import content_hash
from iiifwr.training.hands.card import CARD, write_card
from iiifwr.training.hands.paper import train_netvlad, train_resnet20
from iiifwr.training.hands.vocabulary import fit_vlad
from iiifwr.training.loop import Plan, Progress

_DEFAULT = "conv-netvlad"
_ENCODERS = ("vlad", "netvlad")
_ORDER = "unfinished.json"
_LINES_PER_PAGE = 16
_FEWEST_LINES = 8
_MOST_LINES = 20_000
"""A sample of so many is enough to learn from, and bounds memory."""


def train_hands(
    plugins: Plugins, name: str, pages: Sequence[WriterPage], out: Path, plan: Plan, *, from_scratch: bool = False
) -> HandSystem:
    """Train the system called `name` on all these pages. The same call after an interruption goes on from there."""
    extractor_name, _, encoder_name = name.rpartition("-")
    if not extractor_name or encoder_name not in _ENCODERS:
        raise IiifwrError(f"{name!r} cannot be trained. Give an installed extractor followed by -vlad or -netvlad.")
    if from_scratch and extractor_name != "resnet20" and name != _DEFAULT:
        raise IiifwrError(f"{name} has no network to train from scratch. Leave --from-scratch out.")
    extractor: Extractor = plugins.choose("extractors", extractor_name).load(ModelChoice(device="cpu", system=name))
    facts: dict[str, object] = {
        "extractor at the start": "untrained on handwriting" if from_scratch else f"packaged, {extractor.model}",
        "seed": plan.seed,
    }
    plan.torch_device()
    _claim(out, facts | {"system": name, "pages": content_hash(recipe="".join(fingerprints(pages)))})

    if progress := _train(name, extractor, pages, out, plan, from_scratch):
        facts |= {"steps": progress.step, "device": plan.torch_device().type}
    system = load_system(plugins, name, ModelChoice(out, "cpu"))
    note_training(out, pages)
    write_card(out, system, pages, facts)
    (out / _ORDER).unlink()
    return system


def _train(
    name: str, extractor: Extractor, pages: Sequence[WriterPage], out: Path, plan: Plan, from_scratch: bool
) -> Progress | None:
    start = None if from_scratch else extractor.folder
    if name == _DEFAULT:
        from iiifwr.training.hands import conv  # timm takes seconds to import

        return conv.train(pages, out, plan, start)

    lines, writers = training_lines(pages, plan.seed)
    netvlad = name.endswith("-netvlad")
    if name.startswith("resnet20-"):
        return train_resnet20(lines, writers, out, plan, netvlad=netvlad, start=start)

    others = shutil.ignore_patterns(*(f"{encoder}.safetensors" for encoder in _ENCODERS), "*.md", "*.py", "__*")
    shutil.copytree(extractor.folder, out, ignore=others, copy_function=shutil.copyfile, dirs_exist_ok=True)
    if netvlad:
        return train_netvlad(extractor, lines, writers, out, plan)
    fit_vlad(extractor, lines, out, plan.seed)
    return None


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


def _claim(out: Path, order: dict[str, object]) -> None:
    """Make sure that `out` is new, or holds this very training unfinished."""
    out.mkdir(parents=True, exist_ok=True)
    note = out / _ORDER
    if any(path != note for path in out.iterdir()):
        if not note.is_file():
            # A workspace made with a model needs that model for every later search.
            held = "a finished model" if (out / CARD).is_file() else "other files"
            raise IiifwrError(f"{out} already holds {held}. Name a new folder with --out.")
        if json.loads(note.read_bytes()) != order:
            raise IiifwrError(
                f"{out} holds an unfinished training with another system, seed or set of pages. "
                "Repeat that command to finish it, or name a new folder with --out."
            )
    note.write_text(json.dumps(order), encoding="utf-8")
