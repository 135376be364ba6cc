import pytest

from iiifwr.harvest.fetcher import Fetcher
from iiifwr.settings.harvest import HarvestSettings
from tests.library import Library


@pytest.fixture
def library():
    with Library() as library:
        yield library


@pytest.fixture
def new_fetcher(tmp_path):
    """Makes fetchers that share one cache, as the runs on one workspace do."""
    made = []

    def make(refresh=False, clock=None, trusting=None, **settings):
        made.append(Fetcher(HarvestSettings(**settings), tmp_path / ".cache", refresh=refresh, clock=clock))
        if trusting:
            made[-1].trust(trusting.url)
        return made[-1]

    yield make
    for fetcher in made:
        fetcher.close()


@pytest.fixture
def fetcher(new_fetcher):
    return new_fetcher()
