"""The state folder on a disk that is really full: answers go on, and restarts do not."""

import json
import re
import signal
from contextlib import closing

import httpx2
import pytest

from ops_assistant.accounts import passwords, tokens
from ops_assistant.store.database import one_transaction
from ops_common.identity import os_account
from ops_common.settings import load_settings
from tests.service.stage import QUICK, RULES, supervisor_stage
from tests.support.hub import RunningHub, of_type, only
from tests.support.program import run, wait_until, write_settings
from tests.support.small_disk import SmallDisk, why_unavailable

pytestmark = pytest.mark.skipif(bool(why_unavailable()), reason=str(why_unavailable()))

PASSWORD = "correct horse"


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    with supervisor_stage(tmp_path_factory.mktemp("stage")) as running:
        yield running


@pytest.fixture
def disk(tmp_path):
    with SmallDisk(tmp_path / "state") as mounted:
        yield mounted


@pytest.fixture
def sections(tmp_path, stage):
    (tmp_path / "api.log").write_text("ERROR no luck\n")
    logs = {"journal": False, "sources": {"api": {"paths": ["api.log"]}}}
    return {"services": stage.manager | QUICK, "access": {"rules": RULES}, "logs": logs}


@pytest.fixture
def hub(tmp_path, disk, sections):
    """Not started yet, but with an account."""
    hub = RunningHub(tmp_path, demo=False, **sections)
    hub.token("alice")
    change(hub, passwords.set_password, "alice", PASSWORD)
    return hub


def change(hub, query, *arguments):
    with one_transaction(load_settings(hub.config)) as db:
        query(db, *arguments)


def listed(hub):
    rows = hub.http.get("/api/conversations", headers=hub.headers("alice")).json()
    return {row["id"] for row in rows}


def answers_but_restarts_nothing(hub, stage):
    """Returns the conversation's id."""
    events = hub.ask("alice", "/memory")
    conversation = {"conversation_id": events[0]["conversation_id"]}
    for question in ("why is api failing?", "/status", "/errors"):
        events += hub.ask("alice", question, **conversation)
    assert not [result["output"] for result in of_type(events, "tool_finished") if not result["ok"]]
    assert {ended["reason"] for ended in of_type(events, "turn_ended")} == {"answered"}
    assert "not stored yet" in of_type(events, "notice")[-1]["text"]
    with stage.untouched():
        refusal = hub.ask("alice", "restart api", **conversation)[-1]["answer"]
    assert re.search("No space left on device|disk is full|disk has room", refusal)
    return conversation["conversation_id"]


def catches_up(hub, stage, conversation_id):
    wait_until(lambda: conversation_id in listed(hub))
    before = stage.starts()
    hub.answer("alice", only(hub.ask("alice", "restart api"), "confirmation_asked"), confirm=True)
    assert stage.starts() == before + 1
    assert "Intact" in run("audit", "verify", config=hub.config).stdout
    assert "Traceback" not in hub.output


def test_a_disk_that_fills_under_a_running_hub(hub, disk, stage):
    with hub:
        asked = only(hub.ask("alice", "restart api"), "confirmation_asked")
        with disk.full():
            with stage.untouched():
                refusal = hub.answer("alice", asked, confirm=True)[-1]["answer"]
            assert "disk is full" in refusal
            conversation_id = answers_but_restarts_nothing(hub, stage)
        catches_up(hub, stage, conversation_id)


@pytest.mark.parametrize("lacking", ["bytes", "inodes"])
def test_a_hub_starts_on_a_full_disk_and_lets_people_in(hub, disk, stage, lacking):
    with closing(httpx2.Client(base_url=hub.url)) as browser:
        try:
            with disk.full(of=lacking):
                hub.start()
                conversation_id = answers_but_restarts_nothing(hub, stage)
                link = re.search(r"http\S+token=\S+", hub.output)[0]
                assert ["set-cookie" in browser.get(link).headers for _ in "12"] == [True, False]
                assert browser.get("/api/me").json()["user"] == os_account()
                browser.post("/api/signin", json={"name": "alice", "password": PASSWORD})
                assert browser.get("/api/me").json()["user"] == "alice"
            catches_up(hub, stage, conversation_id)
            wait_until((disk.folder / "hub/hub.key").exists)
            change(hub, passwords.set_password, "alice", "another password")
            assert browser.get("/api/me").status_code == 401
        finally:
            hub.stop()


def test_what_a_killed_hub_had_stored_counts_on_a_full_disk(hub, disk):
    with hub:
        conversation_id = hub.ask("alice", "/memory")[0]["conversation_id"]
        revoked = hub.headers("bob")
        change(hub, tokens.revoke_personal_token, hub.token("bob"))
        hub.stop(signal.SIGKILL)
    (disk.folder / "hub/hub.db-shm").unlink()  # As when another program takes its room.
    with disk.full(), hub:
        assert listed(hub) == {conversation_id}
        assert hub.http.get("/api/me", headers=revoked).status_code == 401


def test_ask_works_on_a_full_disk_that_it_never_used(tmp_path, disk, stage, sections):
    config = write_settings(tmp_path, **sections)
    with disk.full(), stage.untouched():
        status, restart = (
            json.loads(run("ask", "--json", question, config=config, check=True).stdout)
            for question in ("why is api failing?", "restart api")
        )
    assert all(call["ok"] for call in status["tool_calls"])
    assert re.search("No space left on device|disk is full", restart["answer"])
