"""An alert is investigated as its sender. Each host decides who else sees the findings."""

import pytest

from tests.support.program import wait_until

SENDER = {"who": "alice", "allow": "read"}


def shown_to(site, user):
    (investigation,) = site.request(user, "GET", "/api/alerts").json()["investigations"]
    return investigation


@pytest.fixture
def investigated(site):
    site["web-2"].break_api()
    alert = {
        "status": "firing",
        "labels": {"alertname": "ApiDown", "service": "api", "host": "web-2"},
        "startsAt": "2027-01-02T03:04:05Z",
    }
    site.request("alice", "POST", "/alerts", json={"alerts": [alert]}).raise_for_status()
    wait_until(lambda: shown_to(site, "bob")["findings"])


@pytest.mark.usefixtures("investigated")
@pytest.mark.parametrize("rules", [[], [{"who": "bob", "allow": "read", "services": "mailer"}]])
def test_a_host_that_refuses_the_viewer_hides_its_findings(site, rules):
    site["web-2"].configure(rules=[SENDER, *rules])
    shown = shown_to(site, "bob")
    assert [it for it in shown["findings"] if it["service"] or not rules] == []
    assert (shown["restart"], len(shown["alerts"])) == (None, 1)
    assert "may not read" in shown["note"]
    assert shown_to(site, "alice")["findings"][0]["service"] == "api"


@pytest.mark.usefixtures("investigated")
def test_a_silent_host_hides_its_findings(site):
    with site["web-2"].frozen():
        shown = shown_to(site, "bob")
    assert shown["findings"] == []
    assert "until the host can say" in shown["note"]
