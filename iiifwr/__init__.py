"""Find readers' handwritten marks in IIIF collections, count them, and search by hand."""

from typing import TYPE_CHECKING, Any

from iiifwr.errors import IiifwrError

if TYPE_CHECKING:
    from iiifwr.workspace import Workspace

__all__ = ["IiifwrError", "Workspace"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `iiifwr --help` and plugin registration stay quick.
    if name == "Workspace":
        from iiifwr.workspace import Workspace

        return Workspace
    raise AttributeError(name)
