"""A trained hand model's card: what it is, what it learnt from, and how to use it."""

import shlex
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from iiifwr.analyse.hands import HandSystem
from iiifwr.corpus.writers import WriterPage

CARD = "MODEL_CARD.md"


def write_card(folder: Path, system: HandSystem, pages: Sequence[WriterPage], facts: dict[str, object]) -> None:
    rows = {
        "model": system.model,
        "vector length": system.size,
        "writers": len({page.writer for page in pages}),
        "pages": len(pages),
        **facts,
        "made by": f"iiifwr {version('iiifwr')}",
    }
    sources = Counter(page.credit or "the trainer's own pages (no licence stated)" for page in pages)
    choice = f"--hands {system.name} --hands-model {shlex.quote(folder.name)}"
    text = [
        f"# Hand model: {system.name}",
        "",
        "It turns handwriting into vectors that are compared by cosine. A match is a lead, not an attribution.",
        "Training does not measure it: evaluate it on other writers than those it learnt from.",
        "",
        f"    iiifwr evaluate hands SET {choice}",
        f"    iiifwr run SOURCE {choice}",
        "",
        "| | |",
        "|---|---|",
        *(f"| {name} | {value} |" for name, value in rows.items()),
        "",
        "## Trained on",
        "",
        *(f"- {source}: {count} pages" for source, count in sorted(sources.items())),
    ]
    (folder / CARD).write_text("\n".join(text) + "\n", encoding="utf-8")
