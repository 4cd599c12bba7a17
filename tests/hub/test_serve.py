"""Starting, stopping and restarting the hub."""

import re
import signal
import socket

import httpx2
import pytest

from tests.support.hub import RunningHub, only
from tests.support.program import run, write_settings


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_the_demo_signs_its_starter_in_and_leaves_nothing_running(tmp_path, how):
    with RunningHub(tmp_path, access={}) as hub, httpx2.Client(base_url=hub.url) as browser:
        browser.get(re.search(r"http://\S+/signin\S+", hub.output)[0])
        assert (
            "confirmation_asked" in browser.post("/api/chat", json={"message": "restart api"}).text
        )
        assert hub.stop(how) == []
        assert hub.process.returncode == 0
        assert "Traceback" not in hub.output


def test_the_demo_needs_no_log_settings(tmp_path):
    with RunningHub(tmp_path, logs={}) as hub:
        assert "listening on" in hub.ask("alice", "/search listening")[-1]["answer"]


def test_conversations_outlive_a_killed_hub(tmp_path):
    with RunningHub(tmp_path, demo=False) as hub:
        first = only(hub.ask("alice", "/memory"), "turn_ended")
        hub.stop(signal.SIGKILL)
        hub.start()
        second = hub.ask("alice", "/disk", conversation_id=first["conversation_id"])
        assert second[0]["id"] > first["id"]
        (heading,) = hub.http.get("/api/conversations", headers=hub.headers("alice")).json()
        assert heading["title"] == "/memory"


def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = run("serve", f"--port={port}", config=write_settings(tmp_path))
    assert done.returncode == 1
    assert done.stderr.startswith(f"Error: Cannot listen on 127.0.0.1:{port}: Address already")


def test_a_server_that_cannot_start_is_named_in_the_answer(tmp_path):
    commands = {"web-1": {"command": ["false"]}}
    with RunningHub(tmp_path, demo=False, fleet={"hosts": commands}) as hub:
        events = hub.ask("alice", "/disk")
        assert "Cannot reach" in only(events, "notice")["text"]
        assert events[-1]["answer"].endswith("while the false server on web-1 is down.")
        assert hub.http.get("/readyz").status_code == 503
