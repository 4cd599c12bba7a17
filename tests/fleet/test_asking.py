"""Questions to three real hosts, through the hub and in the terminal."""

import json
from datetime import UTC, datetime

import pytest

from tests.support.hub import of_type, only
from tests.support.program import run, wait_until


def answer_to(site, question, user="alice"):
    return only(site.hub.ask(user, question), "turn_ended")["answer"]


def test_one_question_finds_the_one_broken_host(site):
    site["web-2"].break_api()
    ended = only(site.hub.ask("alice", "why is api failing?"), "turn_ended")
    cause, *_, healthy = ended["findings"]
    assert (cause["hosts"], healthy["hosts"]) == (["web-2"], ["web-1", "web-3"])
    assert cause["summary"].startswith("web-2: ")
    assert "space" in cause["summary"]
    assert "From 3 of 3 hosts." in ended["answer"]


def test_a_question_about_one_host_shows_its_steps_and_asks_no_other(site):
    events = site.hub.ask("alice", "why is api failing on web-3?")
    finished = [it for it in of_type(events, "tool_finished") if it["name"] != "list_hosts"]
    assert {"diagnose", "check_service_health"} <= {it["name"] for it in finished}
    assert {it["host"] for it in finished} == {"web-3"}


def test_one_pattern_on_all_hosts_is_one_row_and_a_lone_one_is_pointed_out(site):
    for number, machine in enumerate(site.machines.values(), 1):
        machine.log(*[f"ERROR payment {number}{it} timed out" for it in range(number)])
    site["web-3"].log("ERROR the cache is corrupt")
    errors = site.look("get_recent_errors")
    common, lone = errors["groups"]
    assert (errors["total"], common["count"], sum(common["histogram"])) == (7, 6, 6)
    assert (common["hosts"], lone["hosts"]) == (["web-3", "web-1", "web-2"], ["web-3"])
    assert [it["host"] for it in errors["fleet"]["outliers"]] == ["web-3"]
    assert "cache is corrupt" in answer_to(site, "any errors in canary?")
    assert "cache is corrupt" not in answer_to(site, "/errors on env=prod")


def test_matches_come_newest_first_and_a_ref_leads_back_to_its_host(site):
    for name in ("web-2", "web-3", "web-1", "web-2"):
        site[name].log(f"INFO order seen by {name}")
    found = site.look("search_log_by_keyword", keyword="order", lines=3)
    assert [it["host"] for it in found["matches"]] == ["web-2", "web-1", "web-3"]
    assert (found["total"], found["truncated"], found["next_cursor"]) == (4, True, None)
    context = site.look("get_log_context", ref=found["matches"][1]["ref"])
    assert context["record"]["text"].endswith("web-1")


def test_one_host_can_be_paged_through(site):
    site["web-2"].log("INFO order one", "INFO order two")
    first = site.look("search_log_by_keyword", keyword="order", lines=1, hosts="web-2")
    second = site.look("search_log_by_keyword", keyword="order", cursor=first["next_cursor"])
    assert [it["text"][-3:] for it in first["matches"] + second["matches"]] == ["two", "one"]


def test_a_forbidden_host_is_listed_and_its_data_stays_there(site):
    site["web-3"].log("ERROR the cache is corrupt")
    answer = answer_to(site, "/errors", user="rita")
    assert "web-3: not allowed" in answer
    assert "corrupt" not in answer
    assert "No errors" not in answer


def test_a_service_in_the_same_state_is_one_row(site):
    site["web-3"].break_api()
    listing = site.look("list_services")
    rows = [(it["name"], it["state"], it["hosts"]) for it in listing["services"]]
    assert rows[:2] == [("api", "failed", ["web-3"]), ("api", "running", ["web-1", "web-2"])]
    assert listing["fleet"]["outliers"][0] == {
        "host": "web-3",
        "differences": [{"what": "services[api].state", "value": "failed", "usual": "running"}],
    }


def test_a_host_without_the_service_is_no_gap(site):
    health = site.look("check_service_health", service="mailer")
    (absent,) = health["fleet"]["unanswered"]
    assert (health["host"], absent["reason"], absent["hosts"]) == (
        "web-2",
        "missing",
        ["web-1", "web-3"],
    )
    assert "Not every host" not in answer_to(site, "why is mailer slow?")


@pytest.mark.parametrize(
    "command",
    [
        "/status",
        "/status api",
        "/cpu",
        "/memory",
        "/disk",
        "/ports",
        "/services",
        "/logs",
        "/why",
        "/search x",
        "/hosts",
    ],
)
def test_every_command_works_on_a_fleet(site, command):
    events = site.hub.ask("alice", command)
    assert all(
        it["ok"] and len(it["output"].encode()) <= 20_000 for it in of_type(events, "tool_finished")
    )
    assert "3 hosts" in only(events, "turn_ended")["answer"]


def test_a_mistyped_host_is_an_error(site):
    assert "No host matches 'web-33'. Did you mean web-3" in answer_to(site, "is api up on web-33?")


def test_ask_in_the_terminal_reaches_the_listed_hosts(site):
    site["web-3"].break_api()
    report = json.loads(run("ask", "why is api failing?", "--json", config=site.hub.config).stdout)
    assert report["findings"][0]["hosts"] == ["web-3"]


def test_an_alert_is_investigated_on_its_own_host(site):
    for name in ("web-2", "web-3"):
        site[name].break_api()
    alert = {
        "status": "firing",
        "labels": {"alertname": "Down", "instance": "web-3:9100", "service": "api"},
        "startsAt": datetime.now(UTC).isoformat(),
    }
    assert site.request("alice", "POST", "/alerts", json={"alerts": [alert]}).is_success
    listed = wait_until(
        lambda: "space" in (text := site.request("alice", "GET", "/api/alerts").text) and text
    )
    assert "web-3: api" in listed
    assert "web-2" not in listed
