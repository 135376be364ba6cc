"""The default hand system, `conv-netvlad`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from iiifwr.plugin import ModelChoice, Offer, hookimpl

if TYPE_CHECKING:
    from iiifwr.plugin.hands import Encoder, Extractor


def _conv(choice: ModelChoice) -> Extractor:
    from iiifwr_hands.conv import Conv

    return Conv(choice)


def _netvlad(choice: ModelChoice) -> Encoder:
    from iiifwr_hands.netvlad import NetVlad

    return NetVlad(choice)


@hookimpl
def register_extractors() -> list[Offer[Extractor]]:
    return [Offer("conv", "One convolutional pass over the ink (the default).", _conv)]


@hookimpl
def register_encoders() -> list[Offer[Encoder]]:
    return [Offer("netvlad", "Residuals from learned clusters, softly assigned (the default).", _netvlad)]
