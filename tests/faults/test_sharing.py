"""What one user, or a database that is away, may cost everyone else."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from ops_assistant.agent.tools import Invocation
from ops_assistant.conversations import service
from ops_assistant.conversations.service import NotFoundError
from ops_assistant.fleet.connection import CALLS_PER_USER
from ops_assistant.store import conversations as stored
from ops_assistant.store.database import Database
from ops_common.identity import Caller
from ops_common.settings import Settings
from tests.hub.slow_server import slow_fleet
from tests.hub.test_conversations import ALICE, hub_on, until

BOB = Caller("bob", "test")


async def eventually(condition):
    async with asyncio.timeout(60):
        while not await condition():  # noqa: ASYNC110
            await asyncio.sleep(0.05)


async def test_a_users_surplus_calls_wait_while_anothers_go_through():
    reached = asyncio.Queue()
    async with slow_fleet() as fleet, asyncio.TaskGroup() as group:

        def ask(caller):
            call = Invocation(
                caller, "get_disk_usage", {}, None, lambda *_: reached.put_nowait(caller)
            )
            return group.create_task(fleet.invoke(call))

        calls = [ask(ALICE) for _ in range(3 * CALLS_PER_USER)]
        assert [await reached.get() for _ in range(CALLS_PER_USER)] == [ALICE] * CALLS_PER_USER
        calls.append(ask(BOB))
        assert await reached.get() == BOB
        calls[0].cancel()
        assert await reached.get() == ALICE
        for call in calls:
            call.cancel()


async def test_a_turn_that_ends_while_the_database_is_away_is_stored_later(postgres):
    url = postgres.new_database()
    async with hub_on(url) as hub:
        entries = await hub.ask(ALICE, "/disk")
        streamed = await until(entries, "tool_progress")
        conversation = await hub.open(ALICE, streamed[0].conversation_id)
        await asyncio.to_thread(postgres.stop)
        try:
            conversation.running[streamed[0].turn_id].cancel()
            streamed += await until(entries, "turn_ended")
        finally:
            await asyncio.to_thread(postgres.start)
        with closing(Database(Settings(database_url=url))) as database:

            async def is_stored():
                return (
                    await database.run(stored.entries_after, conversation.heading.id, 0) == streamed
                )

            await eventually(is_stored)


async def test_a_write_that_is_repeated_doubles_nothing(database_url):
    async with hub_on(database_url) as hub:
        streamed = [entry async for entry in await hub.ask(ALICE, "/help")]
        heading = (await hub.open(ALICE, streamed[0].conversation_id)).heading
    with closing(Database(Settings(database_url=database_url))) as database:
        await database.run(stored.append, (heading, streamed))
        assert await database.run(stored.entries_after, heading.id, 0) == streamed


async def test_only_so_many_conversations_wait_to_be_stored(tmp_path, monkeypatch):
    monkeypatch.setattr(service, "MAX_UNSTORED_CONVERSATIONS", 2)
    async with hub_on(f"sqlite:///{tmp_path}/hub.db") as hub:
        with closing(sqlite3.connect(tmp_path / "hub.db")) as db:
            db.execute("ALTER TABLE events RENAME COLUMN words TO out_of_reach")
            asked = [(await until(await hub.ask(ALICE, "/help"), "turn_ended"))[0] for _ in "abc"]
            oldest, *kept = [entry.conversation_id for entry in asked]
            assert [entry async for entry in await hub.follow(ALICE, oldest, after=0)]
            with pytest.raises(NotFoundError):
                await hub.open(ALICE, oldest)
            db.execute("ALTER TABLE events RENAME COLUMN out_of_reach TO words")

            async def are_stored():
                return {key for (key,) in db.execute("SELECT id FROM conversations")} == set(kept)

            await eventually(are_stored)
