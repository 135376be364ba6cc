"""Fit the strengths of the packaged hand systems on writers that no network saw, and write each beside its weights."""

import json

from benchmarks.search.libraries import SET_ASIDE, arguments, library, written_books
from iiifwr.analyse.calibrations import write_calibration
from iiifwr.corpus.writers import read_writers
from iiifwr.training.hands.calibration import books_of, fitted, for_unfamiliar_scripts

PACKAGED = ("conv-netvlad", "sift-vlad")
"""The ResNet20 systems are baselines, and would take many hours to encode the libraries."""


def main() -> None:
    parser = arguments(__doc__)
    parser.set_defaults(hands=None)
    options = parser.parse_args()
    set_aside = json.loads(SET_ASIDE.read_text())
    pages = [page for page in read_writers(options.data / "hands") if page.writer in set_aside]
    for name in [options.hands] if options.hands else PACKAGED:
        options.hands, libraries = name, []
        for mirrored in (False, True):
            workspace, truth = library(options, "calibration", mirrored=mirrored)
            with workspace:
                libraries.append(written_books(workspace, truth))
                system = workspace.pipeline.hands
        # Cut ink is the harder case of an unfamiliar script: more of its convincing matches are wrong.
        calibration = for_unfamiliar_scripts(fitted(*libraries), *books_of(system, pages))
        write_calibration(system.folder, system.model, calibration)
        print(f"{name} {system.model}, in {system.folder}: {calibration}")


if __name__ == "__main__":
    main()
