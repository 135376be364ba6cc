"""Guarding the folder that a training resumes from: a checkpoint of other work is neither resumed nor overwritten."""

import json
from collections.abc import Mapping
from pathlib import Path

from iiifwr.errors import IiifwrError

RECORD = "training.json"


def claim_folder(folder: Path, request: Mapping[str, object], hint: str = "") -> None:
    """Make sure that `folder` is new, or was claimed with this very request. Its keys are words for a message."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / RECORD
    if any(entry != file for entry in folder.iterdir()):
        if not file.is_file():
            raise IiifwrError(f"{folder} already holds other files. Name a new folder.")
        earlier = json.loads(file.read_bytes())
        if changed := [key for key, value in request.items() if earlier.get(key) != value]:
            raise IiifwrError(
                f"{folder} holds a training that differs in its {', '.join(changed)}. "
                f"Repeat its command to go on with it, or name a new folder.{hint}"
            )
    else:
        file.write_text(json.dumps(request, indent=1), encoding="utf-8")
