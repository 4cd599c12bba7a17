"""A conversation in memory. Readers get each event at once; the database gets it just after.

Of several hubs, only the one that holds the conversation's lock adds to it.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from ops_assistant.agent.events import Event, TurnPaused
from ops_assistant.agent.turn import Turn, new_id
from ops_assistant.conversations.scribe import Scribe
from ops_assistant.store import conversations as stored
from ops_assistant.store.conversations import Entry, Heading
from ops_assistant.store.database import Database
from ops_common.errors import UserError

CHANGED = "conversation-changed"
BATCH_SECONDS = 0.05
RETRY_SECONDS = 2
LOCK_WAIT_SECONDS = 5
INTERRUPTED = (
    "The hub stopped before this answer was finished. "
    "If you had confirmed a restart, the audit record has its outcome."
)


class ConflictError(UserError):
    pass


class Conversation:
    def __init__(self, database: Database, scribe: Scribe, heading: Heading) -> None:
        self.heading = heading
        self.entries: list[Entry] = []
        self.turns: dict[str, Turn] = {}
        self.running: dict[str, asyncio.Task[None]] = {}
        """The task of each turn that this hub is working on."""
        self.is_new = False
        """Its id was made just now, so nothing can be stored under it."""
        self.deleted = False
        self._database = database
        self._scribe = scribe
        self._stored_count = 0
        self._locked = False
        self._changed = asyncio.Event()
        self._syncing = asyncio.Lock()
        self._saver: asyncio.Task[None] | None = None

    def new_turn(self, turn_id: str | None = None) -> Turn:
        turn_id = turn_id or new_id()
        turn = self.turns[turn_id] = Turn(turn_id, partial(self._append, turn_id))
        return turn

    @property
    def unfinished_turns(self) -> list[Turn]:
        """Turns under way on another hub, or left behind by one that stopped."""
        return [
            turn
            for turn in self.turns.values()
            if turn.id not in self.running
            and not (turn.ended or isinstance(turn.events[-1], TurnPaused))
        ]

    async def follow(self, position: int) -> AsyncIterator[Entry]:
        """Entries from index `position` on, then each new one. A slow reader holds up nobody."""
        while not self.deleted:
            if position < len(self.entries):
                yield self.entries[position]
                position += 1
            else:
                await self._changed.wait()

    @asynccontextmanager
    async def writing(self, wait_seconds: float = LOCK_WAIT_SECONDS) -> AsyncIterator[None]:
        """Hold the lock. It is kept afterwards until every turn rests and all is stored."""
        deadline = time.monotonic() + wait_seconds
        try:
            while True:
                async with self._syncing:
                    if await self._take_lock():
                        yield
                        return
                if time.monotonic() >= deadline:
                    raise ConflictError("An answer is under way here. Wait for it, or stop it.")
                await asyncio.sleep(BATCH_SECONDS)
        finally:
            self._save_soon()

    async def refresh(self) -> None:
        """Take in what other hubs stored, and end the turns that no hub works on any more."""
        async with self._syncing:
            if not self._locked:
                await self._catch_up()
        if self.unfinished_turns:
            with suppress(ConflictError):
                async with self.writing(wait_seconds=0):
                    pass

    async def save(self) -> bool:
        """Store what is not stored yet. Answers go on when this fails: the disk may be full."""
        async with self._syncing:
            if (batch := self.entries[self._stored_count :]) and not self.deleted:
                if not await self._scribe.append(self.heading, batch):
                    return False
                await self._database.peers.tell(CHANGED, self.heading.id)
            self._stored_count += len(batch)
            return True

    async def delete(self) -> None:
        async with self.writing():
            await self._database.run(stored.remove, self.heading.id)
            self.forget()
        await self._database.peers.tell(CHANGED, self.heading.id)

    def forget(self) -> None:
        """End its streams and store no more of it."""
        self.deleted = True
        self._wake_readers()

    async def _take_lock(self) -> bool:
        self._locked = self._locked or await self._database.peers.try_lock(self.heading.id)
        is_new, self.is_new = self.is_new, False
        if self._locked and self._is_at_rest and not is_new:
            await self._catch_up()
            for turn in self.unfinished_turns:
                turn.end("interrupted", INTERRUPTED)
        return self._locked

    @property
    def is_stored(self) -> bool:
        return self._stored_count == len(self.entries)

    @property
    def _is_at_rest(self) -> bool:
        return self.is_stored and not self.running

    async def _catch_up(self) -> None:
        last_id = self.entries[-1].id if self.entries else 0
        may_be_long = self.heading.updated_at and not self.entries
        read = self._database.run if may_be_long else self._database.peek
        entries = await read(stored.entries_after, self.heading.id, last_id)
        self.deleted |= entries is None and self._stored_count > 0
        for entry in entries or []:
            turn = self.turns.get(entry.turn_id) or self.new_turn(entry.turn_id)
            turn.events.append(entry.event)
            self.entries.append(entry)
        self._stored_count = len(self.entries)
        self._wake_readers()

    def _append(self, turn_id: str, event: Event) -> None:
        entry_id = max(time.time_ns() // 1000, self.entries[-1].id + 1 if self.entries else 0)
        self.entries.append(Entry(entry_id, self.heading.id, turn_id, event))
        self._wake_readers()
        self._save_soon()

    def _wake_readers(self) -> None:
        self._changed.set()
        self._changed.clear()

    def _save_soon(self) -> None:
        if self._saver is None or self._saver.done():
            self._saver = asyncio.create_task(self._save_until_rest())

    async def _save_until_rest(self) -> None:
        while self._locked and not (self.running and self.is_stored):
            await asyncio.sleep(BATCH_SECONDS)
            if not await asyncio.shield(self.save()):
                await asyncio.sleep(RETRY_SECONDS)
            async with self._syncing:
                if self._is_at_rest:
                    self._locked = False
                    await self._database.peers.unlock(self.heading.id)
