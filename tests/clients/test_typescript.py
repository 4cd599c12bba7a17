"""Clients that others wrote drive the servers."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from ops_assistant.ide.clients import BRIDGE, CLIENTS
from tests.service.terminal import type_into
from tests.support.program import call

HERE = Path(__file__).parent
# The suite's other scenarios need tools of its own design.
SCENARIOS = {
    "2026-07-28": (
        "tools-list resources-list prompts-list caching http-header-validation completion-complete "
        "dns-rebinding-protection sep-2164-resource-not-found server-sse-multiple-streams"
    ),
    "2025-11-25": "server-initialize server-session-lifecycle ping",
}


def restart(node, sdk, server, confirm):
    answer = {"action": "accept", "content": {"confirm": confirm}}
    done = node.run("node", HERE / "restart.js", sdk, json.dumps(answer), json.dumps(server))
    return json.loads(done.stdout)


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize(("sdk", "version"), [("v1", None), ("v2", "2026-07-28")])
def test_an_sdk_confirms_a_restart(node, stage, servers, sdk, version, transport):
    pid, starts = stage.pid(), stage.starts()
    seen = restart(node, sdk, getattr(servers, transport), confirm=True)
    assert seen.get("version") == version
    [question] = seen["questions"]
    assert "api" in question
    assert "it hangs" in question
    assert seen["progress"]
    assert seen["result"]["structuredContent"]["outcome"] == "restarted"
    assert stage.pid() not in (0, pid)
    assert stage.starts() == starts + 1


@pytest.mark.parametrize("sdk", ["v1", "v2"])
def test_an_unticked_box_restarts_nothing(node, stage, servers, sdk):
    with stage.untouched():
        seen = restart(node, sdk, servers.http, confirm=False)
    assert seen["result"]["structuredContent"]["outcome"] == "declined"


def inspect(node, servers, *arguments):
    target = (servers.url, "--header", f"Authorization: Bearer {servers.token}")
    return node.run("mcp-inspector", "--cli", *target, *arguments)


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_inspector_finds_no_fault_in_a_schema(node, servers, era):
    done = inspect(node, servers, "--method=tools/list", "--strict", f"--protocol-era={era}")
    assert "restart_service" in [tool["name"] for tool in json.loads(done.stdout)["tools"]]
    assert done.stderr == ""


def test_a_client_that_cannot_ask_restarts_through_approve(node, stage, servers):
    def call_tool(tool, argument):
        options = ("--method=tools/call", f"--tool-name={tool}", f"--tool-arg={argument}")
        return json.loads(inspect(node, servers, *options).stdout)["structuredContent"]

    with stage.untouched():
        pending = call_tool("restart_service", "service=api")
    assert pending["outcome"] == "pending_approval"
    assert f"ops-assistant approve {pending['operation_id']}" in json.dumps(pending)

    pid = stage.pid()
    status, screen = type_into(stage.command("approve", pending["operation_id"]), "api")
    assert status == 0, screen
    followed = call_tool("get_operation", f"operation_id={pending['operation_id']}")
    assert followed["outcome"] == "restarted"
    assert stage.pid() not in (0, pid)


@pytest.fixture(scope="module")
def proxy(node, servers):
    command = ["node", HERE / "token-proxy.js", servers.url, servers.token]
    with subprocess.Popen(command, env=node.env, stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().strip()
        process.terminate()


@pytest.mark.parametrize(
    ("version", "scenario"),
    [(version, name) for version, names in SCENARIOS.items() for name in names.split()],
)
def test_conformance(node, proxy, version, scenario):
    options = (f"--url={proxy}", f"--spec-version={version}", f"--scenario={scenario}")
    report = node.run("conformance", "server", *options).stdout
    assert re.search(r"Passed: ([1-9]\d*)/\1, 0 failed, 0 warnings", report), report


async def test_claude_desktop_s_entry_reaches_a_url(node, servers, monkeypatch):
    monkeypatch.setenv("OPS_ASSISTANT_TOKEN", servers.token)
    entry = CLIENTS["claude-desktop"].by_url(servers.url, with_token=True)
    package, _, version = BRIDGE.partition("@")
    assert json.loads((HERE / "package.json").read_text())["dependencies"][package] == version
    # In this folder npx finds the bridge installed.
    entry["env"] |= {"HOME": str(node.home), "npm_config_offline": "true"}
    async with Client(StdioServerParameters(**entry, cwd=HERE), mode="legacy") as client:
        assert (await call(client, "get_memory_info"))["total_bytes"] > 0
