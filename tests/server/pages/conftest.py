import pytest

from tests.browser import chromium, tab
from tests.serving import served


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def server(workspace):
    with served(workspace) as client:
        yield client


@pytest.fixture
def window(browser, server):
    with tab(browser, base_url=server.url) as page:
        yield page
