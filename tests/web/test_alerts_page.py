import pytest
from playwright.sync_api import expect

from tests.support.hub import RunningHub


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with RunningHub(tmp_path_factory.mktemp("alerts")) as running:
        yield running


def test_an_alert_shows_its_cause_and_offers_a_restart_until_it_resolves(hub, visit):
    def notify(status):
        alert = {
            "status": status,
            "labels": {"alertname": "ApiDown", "service": "api"},
            "annotations": {"summary": "<b>No answer</b>"},
            "startsAt": "2027-01-02T03:04:05Z",
        }
        sent = hub.http.post("/alerts", json={"alerts": [alert]}, headers=hub.headers("rita"))
        sent.raise_for_status()

    hub.hang_api()
    notify("firing")
    alice = visit("alice")
    shown = alice.page.locator(".investigation")
    alice.link("Alerts").click()
    expect(shown).to_contain_text("database pool exhausted")
    expect(shown).to_contain_text("<b>No answer</b>")
    alice.button("Restart api…").click()
    expect(alice.card).to_contain_text("Restart api on web-1?")

    notify("resolved")
    alice.link("Alerts").click()
    expect(shown.locator(".badge")).to_have_text("resolved")
    expect(alice.button("Restart api…")).to_have_count(0)
