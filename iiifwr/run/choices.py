"""Recording which models a run chose, and loading those same models again for queries."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from iiifwr.analyse.page import Analyst
from iiifwr.errors import IiifwrError
from iiifwr.settings import Settings

if TYPE_CHECKING:
    from iiifwr.plugin.registry import Plugins
    from iiifwr.workspace import Workspace

CHOICES = {"detector", "detector_model", "threshold", "hands", "hands_model", "levels"}
_SUITED_TO = {"detector": {"detector_model", "threshold"}, "detector_model": {"threshold"}, "hands": {"hands_model"}}


def adopt(workspace: Workspace, analyst: Analyst) -> None:
    """Make these the workspace's models. Whatever others made becomes due again."""
    settings, detector, hands = analyst.settings, analyst.detector, analyst.hands
    with workspace.db.writing():
        workspace.models.adopt("detector", settings.detector, detector.model, {"height": detector.height})
        workspace.models.adopt("hands", hands.name, hands.model, {"levels": sorted(set(settings.levels))})
        workspace.models.adopt_threshold(settings.threshold or detector.threshold)
        workspace.db.set_state("choices", settings.model_dump(mode="json", include=CHOICES))


def recorded_settings(workspace: Workspace) -> Settings:
    """The workspace's settings, with the models of its last run."""
    recorded = Settings(**workspace.db.state("choices") or {})
    return workspace.settings.model_copy(update={name: getattr(recorded, name) for name in recorded.model_fields_set})


def continued_settings(workspace: Workspace) -> Settings:
    """The same, but for what the settings choose themselves. Going on must not swap a model and so begin again."""
    own, recorded = workspace.settings, recorded_settings(workspace)
    kept = CHOICES - own.model_fields_set
    for name, suited in _SUITED_TO.items():
        if name in own.model_fields_set and getattr(own, name) != getattr(recorded, name):
            kept -= suited
    return own.model_copy(update={name: getattr(recorded, name) for name in kept})


def recorded_analyst(workspace: Workspace) -> Analyst:
    made_by = workspace.models.current("hands")
    choices = recorded_settings(workspace).model_dump_json(include={*CHOICES, "device"})
    analyst = _analyst(workspace.plugins, choices, made_by and made_by.hash)
    if made_by and made_by.hash != analyst.hands.model:
        raise IiifwrError(
            f"The hand model {made_by.name} has changed since this workspace was made, so new and old vectors cannot "
            f"be compared. Bring it up to date with: iiifwr run --workspace {workspace.folder}"
        )
    return analyst


@lru_cache(maxsize=2)
def _analyst(plugins: Plugins, choices: str, _hash: str | None) -> Analyst:
    return Analyst(plugins, Settings.model_validate_json(choices))
