"""Importing ultralytics so that it contacts no host, installs nothing and leaves the process as it found it."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from iiifwr.plugin import IiifwrError


@cache
def import_ultralytics() -> None:
    """Call this before anything else imports ultralytics, which reads these variables once."""
    if not all(find_spec(name) for name in ("ultralytics", "torch", "onnx")):
        raise IiifwrError("This needs ultralytics. Install it with: pip install 'iiifwr-yolo[train]'")
    # Torch takes its number of threads when it is imported, and ultralytics would set that to one.
    import_module("torch")
    from PIL import Image

    # An empty folder, so that no account or logging service from the user's own settings takes part.
    settings = tempfile.mkdtemp(prefix="iiifwr-yolo-")
    atexit.register(shutil.rmtree, settings, ignore_errors=True)
    os.environ.update(
        YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0", YOLO_CONFIG_DIR=settings, YOLO_VERBOSE="0", ULTRALYTICS_SAFE_LOAD="1"
    )
    pillows_own = Image.open
    import_module("ultralytics")
    Image.open = pillows_own
