import pytest

from iiifwr import Workspace


@pytest.fixture
def empty(tmp_path):
    with Workspace(tmp_path / "empty") as workspace:
        yield workspace
