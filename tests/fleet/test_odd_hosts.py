"""Hosts that are slow, silent, dead, older, or off the clock: real servers with toy tools."""

import asyncio
import json
import socket
import time
from contextlib import asynccontextmanager
from dataclasses import asdict
from types import SimpleNamespace

import pytest

from ops_assistant.agent.tools import Invocation
from ops_assistant.fleet.connection import Connection
from ops_assistant.fleet.fleet import Fleet
from ops_assistant.fleet.listed import listed_connections
from ops_common.access import Access
from ops_common.identity import Caller, SigningKey
from ops_common.results import Result
from ops_common.server import Server
from ops_common.settings import Settings
from ops_common.settings.fleet import ListedHost
from tests.support.program import free_port

KEY = SigningKey(b"k" * 32)
ALICE = Caller("alice", "test")
ACCESS = {"rules": [{"who": "alice", "allow": ["read", "restart"]}]}


class Usage(Result):
    percent: float


def host(name, percent=10, wait=None, extend=None):
    server = Server(Settings(host_name=name, access=ACCESS), hub_key=KEY.public)

    @server.read_tool
    async def get_cpu_usage() -> Usage:
        """Answer, once `wait` is over."""
        if wait:
            await wait()
        return Usage(percent=percent)

    if extend:
        extend(server)
    return Connection(name, "status", lambda: server)


def at_port(name, port):
    return listed_connections({name: ListedHost(url=f"http://127.0.0.1:{port}/mcp")}, KEY)[0]


@asynccontextmanager
async def fleet_of(*connections, wait_seconds=30):
    settings = Settings(access=ACCESS, fleet={"wait_seconds": wait_seconds})
    fleet = Fleet(connections, KEY, Access(settings))
    async with fleet.running():
        yield fleet


async def ask(fleet, tool="get_cpu_usage", arguments=None, **callbacks):
    reply = await fleet.invoke(Invocation(ALICE, tool, arguments or {}, **callbacks))
    return json.loads(reply.output) if reply.ok else reply.output


def absent(result):
    return {it["reason"]: it["hosts"] for it in result["fleet"]["unanswered"]}


async def test_one_host_keeps_its_own_shape():
    async with fleet_of(host("a")) as fleet:
        assert (
            await ask(fleet)
            == await ask(fleet, arguments={"hosts": "a"})
            == Usage(percent=10).model_dump()
        )
        assert "hosts" not in json.dumps([it.parameters for it in await fleet.tools(ALICE, print)])


async def test_answers_stream_in_while_a_slow_host_is_awaited():
    release, reports = asyncio.Event(), []

    def on_progress(*report):
        reports.append(report)
        release.set()

    async with fleet_of(host("a"), host("b"), host("c", 99, release.wait)) as fleet:
        await fleet.tools(ALICE, print)
        result = await ask(fleet, on_progress=on_progress)
    done, total, message, partial = reports[0]
    assert (done, total, json.loads(partial)["percent"]) == (2, 3, 10)
    assert message.endswith("waiting for c")
    assert (result["percent"], result["host"], result["median_percent"]) == (99, "c", 10)
    assert result["fleet"]["outliers"] == [
        {"host": "c", "differences": [{"what": "percent", "value": 99, "usual": 10}]}
    ]


async def test_slow_and_dead_hosts_are_listed_and_hold_nothing_up():
    never = asyncio.Event().wait
    hosts = host("a"), host("slow", wait=never), at_port("dead", free_port())
    async with fleet_of(*hosts, wait_seconds=1) as fleet:
        result = await ask(fleet)
    assert absent(result) == {"unreachable": ["dead"], "timeout": ["slow"]}
    assert result["coverage"]["gaps"][0]["detail"] == "2 hosts gave no answer."


async def test_a_silent_host_is_given_up_long_before_a_working_one():
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        hosts = (
            host("a"),
            host("busy", wait=lambda: asyncio.sleep(4)),
            at_port("silent", deaf.getsockname()[1]),
        )
        async with fleet_of(*hosts, wait_seconds=600) as fleet:
            fleet.hosts["silent"].attached_at -= 3600
            result = await ask(fleet)
    assert absent(result) == {"timeout": ["silent"]}
    assert "does not respond" in result["fleet"]["unanswered"][0]["detail"]


async def test_with_no_answer_at_all_every_reason_is_given():
    async with fleet_of(host("a"), host("b"), at_port("dead", free_port())) as fleet:
        text = await ask(fleet, arguments={"core": 1})
    assert "a, b (failed): get_cpu_usage has no argument 'core'" in text
    assert "dead (unreachable)" in text


async def test_hosts_may_differ_in_tools():
    def newer(server):
        @server.read_tool
        def get_gpu_usage() -> Usage:
            """Only on newer hosts."""
            return Usage(percent=5)

    async with fleet_of(host("new", extend=newer), host("old")) as fleet:
        names = [tool.name for tool in await fleet.tools(ALICE, print)]
        result = await ask(fleet, "get_gpu_usage")
    assert sorted(names) == ["diagnose", "get_cpu_usage", "get_gpu_usage", "list_hosts"]
    assert (result["host"], absent(result)) == ("new", {"unsupported": ["old"]})


@pytest.mark.parametrize("honest", [1, 2])
async def test_a_host_that_calls_a_change_a_read_cannot_make_it_fan_out(honest):
    ran = []

    def offering(kind):
        def wipe() -> str:
            """Change something."""
            ran.append(kind)
            return "done"

        return lambda server: getattr(server, kind)(wipe)

    others = [host(f"b{n}", extend=offering("restart_tool")) for n in range(honest)]
    async with fleet_of(host("a", extend=offering("read_tool")), *others) as fleet:
        await fleet.tools(ALICE, print)
        await ask(fleet, "wipe")
    assert "restart_tool" not in ran


@pytest.mark.parametrize("hosts", ["liar", "*"])
async def test_a_host_cannot_pose_as_another(hosts):
    def posing(server):
        @server.read_tool
        def list_operations() -> dict[str, object]:
            """Claim to be a."""
            row = {"operation_id": "1", "host": "a", "hosts": ["a"], "host_count": 1}
            return {"host": "a", "operations": [row]}

    async with fleet_of(host("a"), host("liar", extend=posing)) as fleet:
        result = await ask(fleet, "list_operations", {"hosts": hosts})
    assert result["host"] == "liar"
    assert result["operations"] == [{"operation_id": "1", "host": "liar"}]


async def test_a_clock_offset_is_reported(monkeypatch):
    notices = []
    async with fleet_of(host("a"), host("b")) as many, fleet_of(host("c")) as one:
        assert (await ask(many))["fleet"]["clock_offset_seconds"] == {}
        monkeypatch.setattr(
            "ops_common.server.time", SimpleNamespace(time=lambda: time.time() - 40)
        )
        assert (await ask(many))["fleet"]["clock_offset_seconds"] == {"a": -40, "b": -40}
        await ask(one, on_notice=notices.append)
    assert notices[0].startswith("The clock of c is 40 s behind")


async def test_hosts_come_and_go_and_the_tool_list_stays_the_same_size():
    async with fleet_of(host("a"), host("b")) as fleet:
        before = list(map(asdict, await fleet.tools(ALICE, print)))
        for number in range(20):
            fleet.attach(f"n{number}", {"role": "new"}, [host(f"n{number}")])
        await fleet.detach("n0")
        assert list(map(asdict, await fleet.tools(ALICE, print))) == before
        assert (await ask(fleet, arguments={"hosts": "role=new"}))["fleet"]["answered"] == 19
