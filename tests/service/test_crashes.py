"""A server that dies at any step repeats no restart and loses no record."""

import sys

import anyio
import pytest
from mcp import MCPError

from tests.service.stage import RefusedError
from tests.support.program import wait_until

# The real server, which sends itself SIGKILL just before or just after it records a step.
DYING_SERVER = """
import os, sys
from ops_assistant.cli import main
from ops_service_mgmt.gate.store import Store

when, step = sys.argv.pop(1).split()
move = Store.move

async def move_and_die(store, operation, state, *arguments, **changes):
    if state != step:
        return await move(store, operation, state, *arguments, **changes)
    if when == "after":
        await move(store, operation, state, *arguments, **changes)
    os.kill(os.getpid(), 9)

Store.move = move_and_die
main()
"""


@pytest.mark.parametrize(
    ("moment", "restarts", "state"),
    [
        ("before approved", 0, "asked"),
        ("after approved", 0, "failed"),
        ("after acting", 0, "failed"),
        ("before watching", 1, "restarted"),
        ("after watching", 1, "restarted"),
        ("after restarted", 1, "restarted"),
    ],
)
async def test_a_killed_server_is_settled_from_what_the_manager_shows(
    desk, stage, moment, restarts, state
):
    before, question = stage.starts(), await desk.ask()
    async with stage.desk(program=(sys.executable, "-c", DYING_SERVER, moment)) as doomed:
        with pytest.raises(MCPError):
            await question.answer(desk=doomed)
    assert (await desk.operation(question.id))["state"] == state
    if state != "asked":
        with pytest.raises(RefusedError, match="no longer open"):
            await question.answer()
    assert stage.starts() == before + restarts
    assert (await desk.events(question.id)).count(state) == 1


async def test_a_service_that_dies_after_the_server_is_found_unhealthy_at_the_next_start(
    desk, stage
):
    stage.configure(watch_seconds=20)
    stage.flag("api.dies")
    question = await desk.ask()
    async with stage.desk(program=(sys.executable, "-c", DYING_SERVER, "after watching")) as doomed:
        with pytest.raises(MCPError):
            await question.answer(desk=doomed)
    record = stage.folder / "state/service/operations.db"
    async with stage.client():
        await anyio.to_thread.run_sync(wait_until, lambda: b'"unhealthy"' in record.read_bytes())
    assert "exited with status 7" in (await desk.operation(question.id))["message"]


async def test_a_client_that_leaves_and_kills_its_server_mid_stop_leaves_nothing_stopped(
    desk, stage
):
    before, slow, question = stage.starts(), stage.flag("api.slow"), await desk.ask()
    async with stage.desk() as leaving, anyio.create_task_group() as tasks:
        tasks.start_soon(lambda: question.answer(desk=leaving))
        await desk.reaches(question.id, "acting")
        tasks.cancel_scope.cancel()
    slow.unlink()
    assert (await desk.operation(question.id))["outcome"] == "restarted"
    assert stage.starts() == before + 1
    assert "Intact" in stage.run("audit", "verify").stdout
