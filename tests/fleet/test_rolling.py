"""Restarts on three real hosts, counted by the services themselves."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ops_assistant.fleet.rolling.summary import summarise
from tests.support.hub import confirmation_path, of_type, only
from tests.support.program import wait_until


def propose(site, order="restart api on web-*", user="alice"):
    return only(site.hub.ask(user, order), "confirmation_asked")


def outcome_of(site, asked, confirm=True):
    answer = only(site.hub.answer("alice", asked, confirm=confirm), "turn_ended")["answer"]
    return answer.replace("\n- ", " ")


def refusal_of(site, order, user="alice"):
    events = site.hub.ask(user, order)
    assert not of_type(events, "confirmation_asked")
    return only(events, "turn_ended")["answer"]


def still_open(site, asked):
    """The hosts' own questions behind `asked` that could still be answered."""
    operations = site.look("list_operations", pending=True)["operations"]
    return [it for it in operations if it["reason"] and it["reason"] in asked["summary"]]


def test_one_confirmation_restarts_each_host_once_and_in_turn(site):
    asked = propose(site)
    assert asked["summary"].startswith(
        "Restart api on 3 hosts, 1 at a time?\nHosts: web-1, web-2, web-3\n"
    )
    assert f"running, pid {site['web-2'].pid} (web-2)" in asked["summary"]
    assert site.restarts == [0, 0, 0]
    assert "Restarted and healthy: web-1, web-2, web-3." in outcome_of(site, asked)
    assert site.restarts == [1, 1, 1]
    third, second, first = sorted(
        site.look("list_operations", limit=3)["operations"],
        key=lambda it: it["finished_at"],
        reverse=True,
    )
    assert [it["host"] for it in (first, second, third)] == ["web-1", "web-2", "web-3"]


def test_it_stops_at_the_first_failure_and_says_who_was_touched(site):
    site["web-2"].flag("dies")
    asked = propose(site, "restart api on all hosts because of a failure")
    answer = outcome_of(site, asked)
    assert "stopped at web-2" in answer
    assert (
        "healthy: web-1. Touched, and not known to be healthy: web-2. Not touched: web-3." in answer
    )
    assert (site.restarts, still_open(site, asked)) == ([1, 1, 0], [])


def test_a_batch_restarts_together(site):
    slow = site["web-1"].flag("slow")
    asked = propose(site, "/restart api on role=web 2 at a time")
    with ThreadPoolExecutor() as pool:
        rolling = pool.submit(outcome_of, site, asked)
        wait_until(lambda: site.restarts == [0, 1, 0])
        slow.unlink()
        assert "done on 3 hosts" in rolling.result()


def test_a_no_restarts_nothing_and_closes_every_question(site):
    asked = propose(site, "/restart api on web-* to be declined")
    assert len(still_open(site, asked)) == 3
    assert "Not touched: web-1, web-2, web-3." in outcome_of(site, asked, confirm=False)
    assert (site.restarts, still_open(site, asked)) == ([0, 0, 0], [])


def test_a_restart_that_names_no_host_never_fans_out(site):
    site["web-3"].break_api()
    assert "/restart api on web-3" in refusal_of(site, "restart api")
    assert propose(site, "restart mailer")["summary"].startswith("Restart mailer on web-2?")


def test_one_named_host_asks_its_own_question(site):
    asked = propose(site, "/restart api on web-2")
    assert asked["host"] == "web-2"
    outcome_of(site, asked)
    assert site.restarts == [0, 1, 0]


def test_one_host_that_refuses_stops_it_before_it_starts(site):
    assert "carl may not restart api on web-3" in refusal_of(
        site, "/restart api on web-* refused", "carl"
    )
    assert not still_open(site, {"summary": "refused"})


def test_a_host_that_takes_only_outside_approvals_cannot_be_rolled(site):
    site["web-2"].configure(approval="outside")
    assert "web-2 takes only approvals" in refusal_of(site, "/restart api on web-* outside")
    assert not still_open(site, {"summary": "outside"})


def test_a_second_approver_decides_on_the_right_host_and_the_roll_goes_on(site):
    site["web-2"].configure(units={"api": {"second_approver": True}})
    asked = propose(site)
    assert "a second person must agree (web-2)" in asked["summary"]
    with ThreadPoolExecutor() as pool:
        rolling = pool.submit(outcome_of, site, asked)
        (row,) = wait_until(lambda: site.request("bob", "GET", "/api/approvals").json())
        assert (row["host"], site.restarts) == ("web-2", [1, 0, 0])
        assert site.approve_in_browser("bob", row)["outcome"] == "restarted"
        assert "done on 3 hosts" in rolling.result()
    audit = site.request("bob", "GET", "/api/audit", params={"event": "restarted"}).json()
    assert [entry["host"] for entry in audit["entries"][:3]] == ["web-3", "web-2", "web-1"]


@pytest.mark.parametrize("outlasts_questions", [False, True])
@pytest.mark.parametrize("changes", [False, True])
def test_a_later_batch_acts_only_on_the_confirmed_facts(site, outlasts_questions, changes):
    seconds = 3 if outlasts_questions else 300
    site["web-3"].configure(confirm_seconds=seconds)
    slow = site["web-1"].flag("slow")
    asked = propose(site)
    expiry = time.monotonic() + seconds
    with ThreadPoolExecutor() as pool:
        rolling = pool.submit(outcome_of, site, asked)
        wait_until(lambda: site["web-1"].is_stopping)
        if changes:
            site["web-3"].restart_by_hand()
        wait_until(lambda: not outlasts_questions or time.monotonic() > expiry)
        slow.unlink()
        assert ("Not touched: web-3." if changes else "done on 3 hosts") in rolling.result()
    assert site.restarts == [1, 1, 1]


def test_a_late_confirmation_does_nothing(site):
    site["web-3"].configure(confirm_seconds=0.01)
    asked = propose(site)
    time.sleep(0.02)
    assert "expired" in outcome_of(site, asked)
    assert site.restarts == [0, 0, 0]


def test_it_can_be_stopped(site):
    slow = site["web-2"].flag("slow")
    asked = propose(site, "/restart api on web-* to be stopped")
    with ThreadPoolExecutor() as pool:
        rolling = pool.submit(site.hub.answer, "alice", asked, confirm=True)
        wait_until(lambda: site["web-2"].is_stopping)
        site.request("alice", "POST", f"/api/conversations/{asked['conversation_id']}/stop")
        report = only(rolling.result(), "notice")["text"].replace("\n", " ")
    slow.unlink()
    assert report.endswith(
        "healthy: web-1. Touched, and not known to be healthy: web-2. Not touched: web-3."
    )
    wait_until(lambda: site.restarts == [1, 1, 0])
    assert not still_open(site, asked)


def test_stopping_withdraws_a_request_for_a_second_approver(site):
    site["web-2"].configure(units={"api": {"second_approver": True}})
    asked = propose(site, "/restart api on web-* to be withdrawn")
    with ThreadPoolExecutor() as pool:
        rolling = pool.submit(site.hub.answer, "alice", asked, confirm=True)
        wait_until(lambda: site.request("bob", "GET", "/api/approvals").json())
        site.request("alice", "POST", f"/api/conversations/{asked['conversation_id']}/stop")
        report = only(rolling.result(), "notice")["text"].replace("\n", " ")
    assert report.endswith("healthy: web-1. Not touched: web-2, web-3.")
    assert (site.restarts, still_open(site, asked)) == ([1, 0, 0], [])


def test_a_hub_crash_midway_restarts_nothing_twice(site):
    slow = site["web-2"].flag("slow")
    asked = propose(site)
    with ThreadPoolExecutor() as pool:
        pool.submit(site.hub.answer, "alice", asked, confirm=True)
        wait_until(lambda: site["web-2"].is_stopping)
        site.hub.stop(signal.SIGKILL)
    slow.unlink()
    site.hub.start()
    body = {"action": "accept", "content": {"confirm": True}}
    assert site.request("alice", "POST", confirmation_path(asked), json=body).status_code == 409
    wait_until(lambda: site.restarts == [1, 1, 0])


def test_a_long_summary_names_every_host_and_every_exception():
    summaries = {
        f"web-{n}": f"Restart api on web-{n}?\nHost: web-{n}\nState: running, pid {n}\nUptime: {n}"
        for n in range(40)
    }
    summaries["web-7"] += "\nWarning: it is vital"
    summaries["web-9"] = summaries["web-9"].replace("running, pid 9", "failed")
    summaries["web-0"] = summaries["web-0"].replace("Restart api", "Restart api2")
    question, hosts, _, *facts = summarise(summaries, 5, ["db-1"]).splitlines()
    assert (question, hosts) == (
        "Restart api on 40 hosts, 5 at a time?",
        f"Hosts: {', '.join(summaries)}",
    )
    assert facts == [
        "Left out: db-1, where there is no such service",
        "Action: Restart api2 (web-0)",
        "Action: Restart api (the other 39)",
        "State: failed (web-9)",
        "State: running (the other 39)",
        "Warning: it is vital (web-7)",
    ]
