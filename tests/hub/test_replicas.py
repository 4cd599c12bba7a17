"""Two real hubs on one PostgreSQL database."""

import signal

import pytest

from ops_assistant.demo.supervisord import private_supervisord
from tests.support.hub import RunningHub, only, parse_events
from tests.support.program import wait_until


@pytest.fixture
def replicas(postgres, tmp_path):
    with private_supervisord(tmp_path, {"api": ["sleep", "600"]}) as supervisor_url:
        shared = {
            "demo": False,
            "state_dir": str(tmp_path / "state"),
            "database_url": postgres.new_database(),
            "services": {"manager": "supervisor", "supervisor_url": supervisor_url},
        }
        for name in "ab":
            (tmp_path / name).mkdir()
        with RunningHub(tmp_path / "a", **shared) as a, RunningHub(tmp_path / "b", **shared) as b:
            yield a, b


def test_a_confirmation_asked_on_a_killed_hub_is_completed_on_another(replicas):
    first, second = replicas
    asked = only(first.ask("alice", "restart api"), "confirmation_asked")
    first.stop(signal.SIGKILL)
    finished = only(second.answer("alice", asked, confirm=True), "tool_finished")
    assert '"outcome":"restarted"' in finished["output"]


def test_a_reader_learns_that_the_hub_running_its_turn_died(replicas):
    first, second = replicas
    first.ask("alice", "/disk")
    first.server_process("status").suspend()
    chat = {"json": {"message": "/disk"}, "headers": first.headers("alice")}
    with first.http.stream("POST", "/api/chat", **chat) as stream:
        conversation_id = next(parse_events(stream.iter_lines()))["conversation_id"]
    path = f"/api/conversations/{conversation_id}/events"
    with second.http.stream("GET", path, headers=chat["headers"]) as stream:
        first.stop(signal.SIGKILL)
        events = parse_events(stream.iter_lines())
        assert next(event for event in events if "reason" in event)["reason"] == "interrupted"


def test_hubs_carry_on_when_the_database_comes_back(replicas, postgres):
    first, second = replicas
    conversation_id = first.ask("alice", "/disk")[0]["conversation_id"]
    chat = {
        "json": {"message": "/memory", "conversation_id": conversation_id},
        "headers": second.headers("alice"),
    }
    postgres.stop()
    try:
        assert second.http.post("/api/chat", **chat).status_code == 503
        assert [second.http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    finally:
        postgres.start()
    wait_until(lambda: "Memory: " in second.http.post("/api/chat", **chat).text)
