"""Public data that is kept beside the repository. Tests that need it skip when it is absent."""

import json
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DEMO = ROOT / "manifests/demo/collection.json"
SHARED = Path(os.environ.get("IIIFWR_SHARED", ROOT.parent / "shared"))
DATA, FORMATS = SHARED / "data", SHARED / "formats"

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the labelled pages are not in ../shared/data")
needs_formats = pytest.mark.skipif(not FORMATS.is_dir(), reason="the public sample files are not in ../shared/formats")


def rows(index):
    """The rows of a JSON-lines index; none when it is absent."""
    return [json.loads(line) for line in index.read_text(encoding="utf-8").splitlines()] if index.is_file() else []
