"""The default detector: a heat map of handwriting, from which boxes and the page's score follow."""

from collections.abc import Iterable

from iiifwr.plugin import Detector, ModelChoice, Offer, hookimpl


def _load(choice: ModelChoice) -> Detector:
    from iiifwr_heatmap.detector import HeatmapDetector

    return HeatmapDetector(choice)


@hookimpl
def register_detectors() -> Iterable[Offer[Detector]]:
    return [Offer("heatmap", "A heat map of handwriting, with calibrated scores (the default).", _load)]
