"""Conversations on each database, and shared between hubs on PostgreSQL."""

import asyncio
from contextlib import asynccontextmanager, closing

import pytest

from ops_assistant.agent.loop import Agent
from ops_assistant.conversations.conversation import ConflictError
from ops_assistant.conversations.service import (
    MAX_OPEN_TURNS_PER_USER,
    Conversations,
    NotFoundError,
)
from ops_assistant.fairness import BusyError
from ops_assistant.planners.builtin.planner import BuiltInPlanner
from ops_assistant.store.database import Database
from ops_common.identity import Caller
from ops_common.settings import Settings
from tests.hub.slow_server import slow_fleet

ALICE = Caller("alice", "test")


@asynccontextmanager
async def hub_on(database_url):
    with closing(Database(Settings(database_url=database_url))) as database:
        async with slow_fleet() as fleet, database.peers.running():
            conversations = Conversations(Agent(BuiltInPlanner(), fleet), database)
            async with conversations.running():
                yield conversations


async def until(entries, kind):
    seen = [await anext(entries)]
    while seen[-1].event.type != kind:
        seen.append(await anext(entries))
    return seen


async def test_a_turn_is_stored_exactly_as_it_streamed(database_url):
    async with hub_on(database_url) as hub:
        streamed = [entry async for entry in await hub.ask(ALICE, "/help")]
    async with hub_on(database_url) as hub:
        assert (await hub.open(ALICE, streamed[0].conversation_id)).entries == streamed
        with pytest.raises(NotFoundError):
            await hub.open(Caller("bob", "test"), streamed[0].conversation_id)


async def test_a_nul_in_a_question_is_stored(database_url):
    async with hub_on(database_url) as hub:
        first, *_ = [entry async for entry in await hub.ask(ALICE, "a\0b")]
    async with hub_on(database_url) as hub:
        assert (await hub.open(ALICE, first.conversation_id)).entries[0].event.text == "a\0b"


async def test_stop_ends_the_turn_and_its_calls(database_url):
    async with hub_on(database_url) as hub:
        entries = await hub.ask(ALICE, "/disk")
        await hub.stop(ALICE, (await until(entries, "tool_progress"))[0].conversation_id)
        finished, ended = [entry.event async for entry in entries]
        assert (finished.ok, ended.reason) == (False, "stopped")


async def test_one_user_cannot_take_up_the_hub(database_url):
    async with hub_on(database_url) as hub:
        for _ in range(MAX_OPEN_TURNS_PER_USER):
            await hub.ask(ALICE, "/disk")
        with pytest.raises(BusyError):
            await hub.ask(ALICE, "/disk")
        assert await until(await hub.ask(Caller("bob", "test"), "/help"), "turn_ended")


async def test_hubs_follow_stop_and_delete_each_others_turns(postgres):
    url = postgres.new_database()
    async with hub_on(url) as first, hub_on(url) as second:
        here = await first.ask(ALICE, "/disk")
        streamed = await until(here, "tool_progress")
        conversation_id = streamed[0].conversation_id
        there = await second.follow(ALICE, conversation_id, after=0)
        assert await until(there, "tool_progress") == streamed
        with pytest.raises(ConflictError):
            await second.ask(ALICE, "/help", conversation_id)

        await second.stop(ALICE, conversation_id)
        assert await until(there, "turn_ended") == await until(here, "turn_ended")
        await until(await second.ask(ALICE, "/help", conversation_id), "turn_ended")

        await first.delete(ALICE, conversation_id)
        assert [entry.event.type async for entry in there][-1] == "turn_ended"
        with pytest.raises(NotFoundError):
            await second.open(ALICE, conversation_id)


async def test_a_long_message_reaches_the_other_hubs_whole(postgres):
    settings = Settings(database_url=postgres.new_database())
    heard = asyncio.Queue()
    with closing(Database(settings)) as first, closing(Database(settings)) as second:
        for database in (first, second):
            database.peers.listen("topic", heard.put_nowait)
        async with first.peers.running(), second.peers.running():
            for message in ("日志 " * 50_000, ""):
                await first.peers.tell("topic", message)
                assert await heard.get() == message
