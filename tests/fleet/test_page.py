"""A fleet in the page, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import Visitor
from tests.web.conftest import browser  # noqa: F401 - a fixture


@pytest.fixture
def visit(browser, site):  # noqa: F811
    visitor = Visitor(browser)

    def sign_in(user):
        visitor.page.goto(site.hub.link(user))
        return visitor

    yield sign_in
    visitor.context.close()
    assert visitor.faults == []


def test_the_hosts_view_puts_trouble_first_and_leads_to_a_diagnosis(site, visit):
    site["web-2"].break_api()
    rita = visit("rita")
    rita.link("Hosts").click()
    rows = rita.page.locator(".hosts tbody tr")
    expect(rows).to_contain_text(["Failed: api.", "not allowed", "web-1"])
    rita.page.get_by_label("Names, globs or labels").fill("env=prod")
    rita.page.keyboard.press("Enter")
    expect(rows).to_contain_text(["Failed: api.", "web-1"])
    expect(rows).to_have_count(2)
    rita.button("web-2").click()
    expect(rita.turns.locator(".diagnosis")).to_contain_text("web-2: api")


def test_results_show_while_a_frozen_host_is_awaited_and_then_name_it(site, visit):
    for name in ("web-1", "web-2"):
        site[name].log("ERROR payment 7 timed out")
    alice = visit("alice")
    expect(alice.page.get_by_role("group", name="Errors")).to_contain_text("web-1, web-2")
    with site["web-3"].frozen():
        turn = alice.send("/errors")
        expect(turn.locator(".steps .result")).to_contain_text("payment")
        expect(turn).to_contain_text("web-3: no answer")
    expect(turn.locator(".lead")).to_contain_text("At least 2 errors")
    turn.locator(".log-group > button").click()
    expect(turn.locator("mark")).to_contain_text("payment 7")


def test_a_rolling_restart_is_confirmed_once_and_drawn_host_by_host(site, visit):
    site["web-2"].flag("dies")
    alice = visit("alice")
    turn = alice.ask("restart api on all hosts")
    expect(alice.card).to_contain_text("web-1, web-2, web-3")
    alice.button("Confirm").click()
    expect(turn.locator("tbody tr")).to_contain_text(["web-2", "restarted", "not touched"])
    alice.link("Audit record").click()
    alice.page.get_by_role("textbox", name="Hosts").fill("web-1")
    alice.page.keyboard.press("Tab")
    expect(alice.page.locator(".record").first).to_contain_text("on web-1")
