import pytest

from iiifwr import Workspace
from tests.library import Library


@pytest.fixture
def library():
    with Library() as served:
        yield served


@pytest.fixture
def empty(tmp_path):
    with Workspace(tmp_path / "empty") as workspace:
        yield workspace
