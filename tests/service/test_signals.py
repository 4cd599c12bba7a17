"""A server that is told to stop first sees its restarts through."""

import signal
import sqlite3
from contextlib import asynccontextmanager, closing, suppress

import anyio
import psutil
import pytest
from mcp import MCPError

from ops_common.identity import Caller
from ops_common.shield import Shield
from tests.service.stage import HUB, NO, Desk, RefusedError, answering
from tests.support.http_server import http_client, serving


@pytest.fixture(scope="module")
def shared_stage(on_supervisord):
    return on_supervisord


@asynccontextmanager
async def own_server(stage, transport):
    """A desk, and the process behind it."""

    def started():
        (process,) = set(psutil.Process().children()) - before
        return process

    before = set(psutil.Process().children())
    if transport == "stdio":
        async with stage.desk() as desk:
            yield desk, started()
        return
    token = HUB.vouch_for(Caller("alice", "web"), "web-1")
    with serving(stage.folder / "config.yaml", "service") as url:
        async with http_client(url, token, elicitation_callback=answering(NO)) as client:
            yield Desk(client), started()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(
    ("transport", "number"),
    [("stdio", signal.SIGTERM), ("http", signal.SIGTERM), ("http", signal.SIGINT)],
)
async def test_a_signal_waits_for_the_last_of_two_restarts(desk, stage, transport, number):
    async def answer(question):
        with suppress(MCPError):  # The process may end before its last reply is out.
            await question.answer()

    slow = [stage.flag("api.slow"), stage.flag("web.slow")]
    async with own_server(stage, transport) as (stopping, process):
        first, second, late = [await stopping.ask(service=name) for name in ("api", "web", "api")]
        async with anyio.create_task_group() as tasks:
            for question in (first, second):
                tasks.start_soon(answer, question)
                await desk.reaches(question.id, "acting")
            process.send_signal(number)
            slow[0].unlink()
            await desk.reaches(first.id, "restarted")
            await anyio.sleep(4 if transport == "http" else 0.5)  # Past uvicorn's own patience.
            assert is_alive(process)
            if number == signal.SIGTERM:
                with pytest.raises(RefusedError, match="is stopping"):
                    await late.answer()
            slow[1].unlink()
        with anyio.fail_after(20):
            while is_alive(process):  # noqa: ASYNC110
                await anyio.sleep(0.05)
    # Read directly: any server would settle what this one had left.
    with closing(sqlite3.connect(stage.folder / "state/service/operations.db")) as db:
        state = db.execute("SELECT state FROM operations WHERE id = ?", [second.id]).fetchone()
    assert state == ("restarted",)


async def test_a_restart_of_the_servers_own_unit_lets_the_signal_in():
    received, shield = [], Shield()
    before = signal.signal(signal.SIGHUP, lambda number, _: received.append(number))
    try:
        with shield.uninterrupted():
            signal.raise_signal(signal.SIGHUP)
            assert received == []
            with shield.lowered():
                assert received == [signal.SIGHUP]
    finally:
        signal.signal(signal.SIGHUP, before)
