"""Approvals, the audit record and a hub restart, with services that outlive the hub."""

import re
import sys

import pytest
from playwright.sync_api import expect

from ops_assistant.demo.supervisord import private_supervisord
from tests.support.hub import RunningHub, only

SLEEPER = [sys.executable, "-c", "import time; time.sleep(3600)"]


@pytest.fixture(scope="module")
def supervisor_url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("services") / "run"
    with private_supervisord(folder, {"cache": SLEEPER, "db": SLEEPER}) as url:
        yield url


@pytest.fixture(scope="module")
def hub(tmp_path_factory, supervisor_url):
    units = {"db": {"second_approver": True}}
    services = {"manager": "supervisor", "supervisor_url": supervisor_url, "units": units}
    with RunningHub(tmp_path_factory.mktemp("hub"), demo=False, services=services) as running:
        yield running


@pytest.fixture
def pid_of(hub):
    def ask(service):
        path = "/api/tools/check_service_health"
        return hub.http.post(path, json={"service": service}, headers=hub.headers("rita")).json()[
            "pid"
        ]

    return ask


def test_a_pending_confirmation_survives_a_hub_restart(hub, visit, pid_of):
    before = pid_of("cache")
    alice = visit("alice")
    turn = alice.ask("/restart cache")
    hub.stop()
    expect(alice.page.get_by_text("Reconnecting")).to_be_visible()
    alice.button("Confirm").click()
    expect(alice.card.get_by_role("alert")).to_contain_text("cannot be reached")

    hub.start()
    expect(alice.page.get_by_text("Reconnecting")).to_have_count(0)
    assert pid_of("cache") == before
    alice.button("Confirm").click()
    expect(turn).to_have_attribute("data-state", "ended")
    expect(turn).to_contain_text(f"{before} → {pid_of('cache')}")


def test_a_token_cannot_approve_and_a_second_person_may_decline(hub, visit, pid_of):
    before = pid_of("db")
    hub.answer("alice", only(hub.ask("alice", "/restart db"), "confirmation_asked"), confirm=True)
    (pending,) = hub.http.get("/api/approvals", headers=hub.headers("bob")).json()
    path = f"/api/approvals/{pending['operation_id']}"
    assert pending["may_decide"]
    assert (
        hub.http.post(path, json={"approve": True}, headers=hub.headers("bob")).status_code == 403
    )
    arguments = {"operation_id": pending["operation_id"], "approve": True}
    for tool, body in [("decide_operation", arguments), ("restart_service", {"service": "db"})]:
        refusal = hub.http.post(f"/api/tools/{tool}", json=body, headers=hub.headers("bob"))
        assert "no read-only tool" in refusal.json()["detail"]
    for user in ("alice", "rita"):
        assert not visit(user).context.request.post(hub.url + path, data={"approve": True}).ok

    bob = visit("bob")
    bob.link("Approvals").click()
    bob.button("Decline").click()
    expect(bob.card.get_by_role("status")).to_contain_text("declined")
    assert pid_of("db") == before


def test_a_second_person_approves_and_the_record_shows_both(visit, pid_of):
    before = pid_of("db")
    alice = visit("alice")
    turn = alice.ask("/restart db it is stuck")
    alice.button("Confirm").click()
    expect(turn.get_by_role("group", name="Operation")).to_contain_text("pending approval")
    own_view = alice.context.new_page()
    own_view.goto(re.sub("#.*", "#/approvals", alice.page.url))
    expect(own_view.get_by_text("Someone else has to approve this.")).to_be_visible()
    expect(own_view.get_by_role("button", name="Approve", exact=True)).to_have_count(0)

    bob = visit("bob")
    bob.link("Approvals 1").click()
    expect(bob.card).to_contain_text('Reason: "it is stuck"')
    assert pid_of("db") == before
    bob.button("Approve").click()
    expect(bob.card.get_by_role("status")).to_contain_text("estarted")
    expect(turn).to_contain_text(f"{before} → {pid_of('db')}")

    turn.get_by_role("link", name="Audit").click()
    entries = alice.page.locator(".record")
    expect(entries.first).to_contain_text("restarted")
    entries.last.get_by_role("button").click()
    expect(entries.last).to_contain_text("Restart db on web-1?")
    alice.page.get_by_label("Person").fill("bob")
    alice.page.get_by_label("Person").press("Enter")
    expect(entries).to_have_text([re.compile("approved.*bob")])
