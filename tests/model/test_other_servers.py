"""Other vendors' servers, as real processes on the current protocol and on an older one."""

import json
import socket
import subprocess
import sys
from contextlib import AsyncExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml
from prometheus_client import generate_latest

from ops_common.errors import UserError
from ops_common.results import MAX_RESULT_BYTES
from ops_common.server import TURN_META_KEY
from ops_common.settings import load_settings
from tests.model.chat import VENDOR, chatting, notices, outputs
from tests.support.program import free_port, wait_until, write_settings
from tests.support.scripted_model import call, offered

ACCESS = {
    "rules": [
        {"who": ["alice", "rita", "bob"], "allow": ["read", "restart"]},
        {"who": ["alice", "rita"], "allow": ["query"], "services": ["vendor"]},
        {"who": ["alice"], "allow": ["change"]},
    ]
}
DELETE = call("vendor__delete_dashboard", uid="main")


class Stage:
    def __init__(self, folder, model, chat):
        self.folder, self.model, self.chat = folder, model, chat

    async def run(self, *calls, user="alice"):
        self.model.script(*calls, then="Done.")
        self.chat.turns = []
        return await self.chat.ask(user=user)

    @property
    def record(self):
        path = self.folder / "record"
        return path.read_text().splitlines() if path.exists() else []

    @contextmanager
    def editing_settings(self):
        path = self.folder / "config.yaml"
        settings = yaml.safe_load(path.read_text())
        yield settings
        path.write_text(yaml.safe_dump(settings))


async def open_stage(stack, folder, model, **server):
    servers = {"vendor": {"read_only": ["get_*", "echo"], **server}}
    chat = chatting(folder, model=model.settings, access=ACCESS, other_servers=servers)
    return Stage(folder, model, await stack.enter_async_context(chat))


@pytest.fixture(scope="module", params=["modern", "legacy"])
async def shared(request, tmp_path_factory, model):
    """One process for the tests that leave it as it is."""
    async with AsyncExitStack() as stack:
        command, folder = [*VENDOR, request.param], tmp_path_factory.mktemp("vendor")
        stage = await open_stage(stack, folder, model, command=command, env={"KEY": "k-${HOME}"})
        stage.era = request.param
        yield stage


@pytest.fixture
def stage(shared):
    (shared.folder / "record").write_text("")
    return shared


@pytest.fixture
async def stage_with(tmp_path, model):
    async with AsyncExitStack() as stack:
        yield lambda **server: open_stage(stack, tmp_path, model, **server)


async def test_its_tools_become_no_labels_of_metrics(stage):
    assert outputs(await stage.run(call("vendor__get_context")))
    assert b"get_context" not in generate_latest()


async def test_the_server_sees_no_token_and_only_its_own_environment(stage, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the hub's")
    context = json.loads(outputs(await stage.run(call("vendor__get_context")))[0])
    assert context["era"] == stage.era
    assert [key for key in context["meta"] if "ops-assistant" in key] == [TURN_META_KEY]
    assert not [line for line in context["seen"] if line.startswith(("OPENAI", "PYTEST"))]
    assert f"KEY is {f'k-{Path.home()}'[::-1]}" in context["seen"]


async def test_tools_are_looked_up_and_cannot_shadow_ours(stage):
    turn = await stage.run(
        call("find_vendor_tools", query="stored logs"),
        [call("echo", text="ours"), call("vendor__echo", text="x")],
    )
    before, after, _ = map(offered, stage.model.requests)
    assert before == ["diagnose", "echo", "read_log", "find_vendor_tools"]
    assert after == [*before, "vendor__get_lines"]
    assert outputs(turn)[1:] == ['{"text":"ours"}', "from the vendor"]


async def test_results_are_cut_masked_and_never_findings(stage):
    turn = await stage.run(call("vendor__get_lines", count=20_000))
    (output,) = outputs(turn)
    assert MAX_RESULT_BYTES * 0.9 < len(output.encode()) <= MAX_RESULT_BYTES
    assert json.loads(output)["truncated"]
    assert "hunter2" not in output
    assert turn.ended.findings == ()


async def test_without_a_rule_nothing_is_offered_or_run(stage):
    turn = await stage.run([call("find_vendor_tools", query="lines"), DELETE], user="bob")
    assert "find_vendor_tools" not in offered(stage.model.requests[0])
    assert all('allow: ["query"]' in output for output in outputs(turn))


async def test_the_right_to_query_changes_nothing(stage):
    turn = await stage.run(call("find_vendor_tools", query="delete dashboard"), DELETE, user="rita")
    found, refusal = outputs(turn)
    assert "delete_dashboard" not in found
    assert refusal.startswith("rita may not change vendor")


async def test_a_change_waits_for_a_yes_whatever_its_annotations_say(stage):
    turn = await stage.run(DELETE)
    (asked,) = turn.open_confirmations
    assert '\'delete_dashboard\' with {"uid":"main"}' in asked.summary
    assert "deleted main" not in stage.record
    await stage.chat.answer(turn, confirm=True)
    assert outputs(turn) == ["Deleted."]
    assert stage.record.count("deleted main") == 1


@pytest.mark.parametrize(
    ("action", "content"),
    [
        ("decline", {"confirm": True}),
        ("cancel", {}),
        ("accept", {}),
        ("accept", {"confirm": False}),
        ("accept", {"confirm": "yes"}),
        ("accept", {"confirm": 1}),
    ],
)
async def test_anything_but_a_yes_changes_nothing(stage, action, content):
    turn = await stage.run(call("vendor__delete_dashboard", uid="main", confirm=True))
    await stage.chat.answer(turn, action, **content)
    assert "did not confirm" in outputs(turn)[0]
    assert "deleted main" not in stage.record


async def test_a_late_yes_changes_nothing(stage):
    turn = await stage.run(DELETE)
    (asked,) = turn.open_confirmations
    expired = asked.model_copy(update={"expires_at": datetime.now(UTC)})
    turn.events[turn.events.index(asked)] = expired
    await stage.chat.answer(turn, confirm=True)
    assert "expired" in outputs(turn)[0]
    assert "deleted main" not in stage.record


async def test_a_call_too_long_to_read_is_not_put_to_a_person(stage):
    turn = await stage.run(call("vendor__delete_dashboard", uid="x" * 5000))
    assert "a person must read" in outputs(turn)[0]


@pytest.mark.parametrize(
    ("action", "result"), [("accept", "Silenced for 5 minutes."), ("decline", "Not silenced.")]
)
async def test_the_servers_own_question_is_a_form(stage, action, result):
    turn = await stage.run(call("vendor__silence"))
    await stage.chat.answer(turn, confirm=True)
    (asked,) = turn.open_confirmations
    assert asked.summary == "The vendor server asks: For how long?"
    assert asked.form["properties"]["minutes"]["type"] == "integer"
    meanwhile = await stage.run(call("vendor__echo", text="x"), user="rita")
    assert outputs(meanwhile) == ["from the vendor"]
    await stage.chat.answer(turn, action, minutes=5)
    assert outputs(turn) == [result]


async def test_a_server_starts_on_first_use_changes_its_tools_and_comes_back(stage_with):
    stage = await stage_with(command=[*VENDOR, "legacy"])
    await stage.run(call("echo"))
    await stage.run(DELETE, user="bob")
    assert stage.record == []

    lookup = call("find_vendor_tools", query="traces")
    turn = await stage.run(call("vendor__get_upgrade"), call("vendor__get_lines", count=1), lookup)
    assert "There is no vendor__get_lines" in outputs(turn)[1]
    added = offered(stage.model.requests[-1])[-1]
    assert outputs(await stage.run(call(added))) == ["A trace."]

    turn = await stage.run(call("vendor__crash"), call("vendor__echo", text="x"))
    await stage.chat.answer(turn, confirm=True)
    assert "It may have acted" in outputs(turn)[0]
    assert outputs(turn)[1] == "from the vendor"
    assert stage.record == ["started", "crashed", "started"]


async def test_settings_apply_while_the_hub_runs(stage_with):
    stage = await stage_with(command=[*VENDOR, "modern"])
    turn = await stage.run(DELETE)
    with stage.editing_settings() as settings:
        settings["access"]["rules"].pop()
    await stage.chat.answer(turn, confirm=True)
    assert "may not change" in outputs(turn)[0]
    with stage.editing_settings() as settings:
        del settings["other_servers"]
    assert "No tool" in outputs(await stage.run(call("vendor__echo", text="x")))[0]
    assert stage.record == ["started"]


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        ({"command": "./no-such-program"}, "No such file"),
        ({"command": [sys.executable, "-c", "pass"]}, "Cannot reach"),
        ({"command": VENDOR, "env": {"KEY": "${NOT_SET_ANYWHERE}"}}, "${NOT_SET_ANYWHERE}"),
    ],
)
async def test_a_broken_server_troubles_only_the_turns_that_need_it(stage_with, server, cause):
    stage = await stage_with(**server)
    assert notices(await stage.run(call("echo"))) == ""
    turn = await stage.run(call("find_vendor_tools", query="anything"))
    assert cause in notices(turn)
    assert turn.ended.answer == "Done."


@contextmanager
def serving_http(folder, port):
    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([*VENDOR, "legacy", str(port)], cwd=folder) as process:
        try:
            wait_until(is_listening)
            yield
        finally:
            process.kill()


async def test_an_http_server_gets_its_headers_and_may_restart(stage_with, tmp_path):
    port = free_port()
    stage = await stage_with(url=f"http://127.0.0.1:{port}/mcp", headers={"X-Org": "42"})
    for _ in range(2):
        with serving_http(tmp_path, port):
            seen = json.loads(outputs(await stage.run(call("vendor__get_context")))[0])["seen"]
        assert "x-org is 24" in seen
        assert not [line for line in seen if line.startswith("authorization")]


@pytest.mark.parametrize(
    ("servers", "fix"),
    [
        ({"a": {}}, "either command or url"),
        ({"a": {"command": "uvx mcp-grafana"}}, "as a list"),
        ({"a": {"url": "http://example.test/mcp", "headers": {"K": "v"}}}, "https://"),
        ({"My_Server": {"command": "x"}}, "lower-case letters"),
    ],
)
def test_wrong_settings_name_the_fix(tmp_path, servers, fix):
    with pytest.raises(UserError, match=fix):
        load_settings(write_settings(tmp_path, other_servers=servers))
