import pytest

from iiifwr import Workspace
from tests.search.library import Library


@pytest.fixture
def library(tmp_path):
    with Workspace(tmp_path / "library") as workspace:
        yield Library(workspace)
