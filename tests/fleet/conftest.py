import pytest

from tests.fleet.site import running_site


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    with running_site(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture
def site(shared_site):
    shared_site.reset()
    return shared_site
