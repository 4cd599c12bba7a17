"""A conversation in memory. Readers get each event at once; the database gets it just after."""

import asyncio
import time
from collections.abc import AsyncIterator
from functools import partial

import structlog

from ops_assistant.agent.events import Event, TurnPaused
from ops_assistant.agent.turn import Turn, new_id
from ops_assistant.store import conversations as stored
from ops_assistant.store.conversations import Entry, Heading
from ops_assistant.store.database import Database, DatabaseError

RETRY_SECONDS = 2

log = structlog.get_logger()


class Conversation:
    def __init__(self, database: Database, heading: Heading, entries: list[Entry]) -> None:
        self.heading = heading
        self.entries = entries
        self.turns: dict[str, Turn] = {}
        self.running: dict[str, asyncio.Task[None]] = {}
        """The task of each turn that is neither paused nor ended."""
        self._database = database
        self._stored_count = len(entries)
        self._changed = asyncio.Event()
        self._writer: asyncio.Task[None] | None = None
        self._writing = asyncio.Lock()
        self._deleted = False
        for entry in entries:
            turn = self.turns.get(entry.turn_id) or self.new_turn(entry.turn_id)
            turn.events.append(entry.event)
        self._end_interrupted_turns()

    def new_turn(self, turn_id: str | None = None) -> Turn:
        turn_id = turn_id or new_id()
        turn = self.turns[turn_id] = Turn(turn_id, partial(self._append, turn_id))
        return turn

    async def follow(self, position: int) -> AsyncIterator[Entry]:
        """Entries from index `position` on, then each new one. A slow reader holds up nobody."""
        while not self._deleted:
            if position < len(self.entries):
                yield self.entries[position]
                position += 1
            else:
                await self._changed.wait()

    async def save(self) -> bool:
        """Store what is not stored yet. Answers go on when this fails: the disk may be full."""
        async with self._writing:
            if (batch := self.entries[self._stored_count :]) and not self._deleted:
                try:
                    await self._database.run(stored.append, self.heading, batch)
                except DatabaseError as error:
                    log.error("conversation not stored yet", problem=str(error))
                    return False
            self._stored_count += len(batch)
            return True

    async def delete(self) -> None:
        async with self._writing:
            await self._database.run(stored.remove, self.heading.id)
            self._deleted = True
        self._changed.set()

    def _append(self, turn_id: str, event: Event) -> None:
        entry_id = max(time.time_ns() // 1000, self.entries[-1].id + 1 if self.entries else 0)
        self.entries.append(Entry(entry_id, self.heading.id, turn_id, event))
        self._changed.set()
        self._changed.clear()
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._keep_saving())

    async def _keep_saving(self) -> None:
        while self._stored_count < len(self.entries):
            # Lets a quick turn go to the database as one batch.
            await asyncio.sleep(0.05)
            if not await asyncio.shield(self.save()):
                await asyncio.sleep(RETRY_SECONDS)

    def _end_interrupted_turns(self) -> None:
        for turn in self.turns.values():
            if not turn.ended and not isinstance(turn.events[-1], TurnPaused):
                turn.end("interrupted", "The hub stopped before this answer was finished.")
