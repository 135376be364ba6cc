"""How large a script is."""

import numpy as np

from iiifwr.ink.paper import Pixels


def stroke_period(ink: Pixels) -> float | None:
    """Typical distance between strokes along a row: independent of pen width and line spacing."""
    rows, columns = np.nonzero(ink[::2, 1:] > ink[::2, :-1])
    gaps = np.diff(columns)[np.diff(rows) == 0]
    if len(gaps) < 20:
        return None
    logs = np.log(gaps)
    low, high = np.quantile(logs, [0.2, 0.7])
    return float(np.exp(logs[(logs >= low) & (logs <= high)].mean()))
