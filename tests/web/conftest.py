import pytest

from tests.support.browser import CHROMIUM, Visitor, chromium
from tests.support.scripted_model import ScriptedModel


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
def visit(browser, hub):
    """Opens the module's hub in a fresh browser, signed in as `user` if one is given."""
    visitors = []

    def open_page(user=None, at=hub.url, **options):
        visitors.append(visitor := Visitor(browser, **options))
        visitor.page.goto(hub.link(user).replace(hub.url, at) if user else at)
        return visitor

    yield open_page
    for visitor in visitors:
        visitor.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []
