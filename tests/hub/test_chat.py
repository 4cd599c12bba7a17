"""The chat API of a real hub, with its three servers and the demo's services."""

from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile

import httpx2
import pytest

from tests.support.hub import confirmation_path, of_type, only, parse_events


def tools_called(events):
    return [started["call"]["name"] for started in of_type(events, "tool_started")]


@pytest.mark.parametrize(
    ("question", "tool", "words"),
    [
        ("how is this host?", "get_host_overview", "Memory: "),
        ("any errors in the last 10 minutes?", "get_recent_errors", "in the last 10 minutes"),
        ("帮我查一下最近有没有错误日志", "get_recent_errors", "最近 30 分钟"),
        ("search for listening", "search_log_by_keyword", "listening on 127.0.0.1"),
        ("/logs api", "get_log_patterns", "listening on"),
        ("/cpu", "get_cpu_usage", "cores"),
        ("/memory", "get_memory_info", "available"),
        ("/disk", "get_disk_usage", "% full"),
        ("/ports", "get_network_info", "`127.0.0.1` port"),
        ("/services", "list_services", "`worker` "),
        ("tell me, is the little worker alive?", "check_service_health", "`worker`: "),
        ("why is wroker failing?", "diagnose", "worker"),
    ],
)
def test_the_built_in_planner_answers_from_real_tools(hub, question, tool, words):
    events = hub.ask("rita", question)
    assert tool in tools_called(events)
    assert events[-1]["planner"] == "built-in"
    assert words in events[-1]["answer"]


def test_a_question_that_is_not_understood_gets_the_commands(hub):
    answer = hub.ask("rita", "write a poem")[-1]["answer"]
    assert answer.startswith("I did not understand")
    assert "`/why [SERVICE]`" in answer


def test_a_hung_service_is_explained_then_restarted_after_a_yes(hub):
    before = hub.pid_of("api")
    hub.hang_api()
    assert "database pool exhausted" in hub.ask("alice", "/errors api")[-1]["answer"]
    finding = hub.ask("alice", "why is api failing?")[-1]["findings"][0]
    assert (finding["service"], finding["restart_helps"]) == ("api", True)

    events = hub.ask("alice", "restart api")
    asked = only(events, "confirmation_asked")
    assert events[-1]["type"] == "turn_paused"
    assert "alice" in asked["summary"]
    assert "private" not in asked
    assert hub.pid_of("api") == before

    events = hub.answer("alice", asked, confirm=True)
    assert of_type(events, "tool_progress")
    assert hub.pid_of("api") not in (before, None)
    assert str(hub.pid_of("api")) in events[-1]["answer"]


def test_a_no_restarts_nothing_and_closes_the_question(hub):
    before = hub.pid_of("web")
    asked = only(hub.ask("alice", "/restart web"), "confirmation_asked")
    assert (
        '"declined"' in only(hub.answer("alice", asked, confirm=False), "tool_finished")["output"]
    )
    yes = {"action": "accept", "content": {"confirm": True}}
    again = hub.http.post(confirmation_path(asked), json=yes, headers=hub.headers("alice"))
    assert again.status_code == 409
    assert hub.pid_of("web") == before


def test_a_token_cannot_answer_what_a_browser_was_asked(hub):
    with httpx2.Client(base_url=hub.url, timeout=60) as browser:
        browser.get(hub.link("alice"))
        stream = browser.post("/api/chat", json={"message": "/restart web"})
        path = confirmation_path(only(parse_events(stream.text.split("\n")), "confirmation_asked"))
        yes = {"action": "accept", "content": {"confirm": True}}
        assert hub.http.post(path, json=yes, headers=hub.headers("alice")).status_code == 403
        assert "declined" in browser.post(path, json={"action": "decline"}).text


def test_an_accept_without_confirm_is_a_no_in_the_timeline_too(hub):
    asked, alice = (
        only(hub.ask("alice", "/restart web"), "confirmation_asked"),
        hub.headers("alice"),
    )
    answered = hub.http.post(confirmation_path(asked), json={"action": "accept"}, headers=alice)
    assert "alice declined" in answered.text
    timeline = hub.http.get(
        f"/api/conversations/{asked['conversation_id']}/timeline", headers=alice
    )
    assert "** alice declined." in timeline.text


def test_of_racing_clicks_one_counts_and_another_users_never_does(hub):
    asked = only(hub.ask("alice", "/restart worker"), "confirmation_asked")

    def click(headers):
        yes = {"action": "accept", "content": {"confirm": True}}
        return hub.http.post(confirmation_path(asked), json=yes, headers=headers).status_code

    assert click(hub.headers("bob")) == 404
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(click, [hub.headers("alice")] * 3)) == [200, 409, 409]


def test_other_questions_go_on_while_a_confirmation_waits(hub):
    asked = only(hub.ask("alice", "/restart web"), "confirmation_asked")
    between = hub.ask("alice", "/disk", conversation_id=asked["conversation_id"])
    assert between[-1]["reason"] == "answered"
    assert hub.answer("alice", asked, confirm=False)[-1]["turn_id"] == asked["turn_id"]


@pytest.mark.parametrize(
    ("user", "question", "refusal"),
    [("rita", "restart web", "rita may not restart web"), ("nemo", "/disk", "nemo may not read")],
)
def test_the_server_itself_refuses_and_shows_the_rule(hub, user, question, refusal):
    events = hub.ask(user, question)
    assert only(events, "tool_finished")["host"] == "web-1"
    assert refusal in events[-1]["answer"]
    assert f'who: ["{user}"]' in events[-1]["answer"]


def test_a_stream_resumes_after_the_last_event_seen(hub):
    events = hub.ask("alice", "/cpu")
    path = f"/api/conversations/{events[0]['conversation_id']}/events"
    headers = hub.headers("alice") | {"Last-Event-ID": str(events[2]["id"])}
    with hub.http.stream("GET", path, headers=headers) as stream:
        rest = takewhile(lambda event: event != events[-1], parse_events(stream.iter_lines()))
        assert list(rest) == events[3:-1]
    assert hub.http.get(path, headers=hub.headers("bob")).status_code == 404


@pytest.mark.parametrize(
    ("server", "question", "last_event"),
    [("logs", "/errors", "turn_ended"), ("service", "/restart web", "turn_paused")],
)
def test_a_crashed_server_is_restarted_and_the_turn_says_so(hub, server, question, last_event):
    hub.ask("alice", "/status")
    hub.server_process(server).kill()
    events = hub.ask("alice", question)
    assert f"the {server} server on web-1 was down" in only(events, "notice")["text"]
    assert events[-1]["type"] == last_event
    assert all(result["ok"] for result in of_type(events, "tool_finished"))


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b'{"message": "  "}', 400),
        (b'{"message": "%s"}' % (b"x" * 8001), 422),
        (b'{"mesage": "hi"}', 422),
        (b'{"message": "\\ud800"}', 422),
        (b'{"message": "hi", "conversation_id": "none"}', 404),
        (b"{", 422),
        (b"[" * 100_000, 400),
        (b" " * 4_000_001, 413),
    ],
    ids=["blank", "long", "misspelt", "surrogate", "unknown", "broken", "nested", "huge"],
)
def test_a_bad_request_is_refused(hub, content, status):
    headers = hub.headers("alice") | {"Content-Type": "application/json"}
    assert hub.http.post("/api/chat", content=content, headers=headers).status_code == status
