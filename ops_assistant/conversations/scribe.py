"""Writes the new entries of all conversations together, so that many chats cost few commits."""

import asyncio
import time
from collections.abc import Sequence
from itertools import islice

import structlog

from ops_assistant.store import conversations as stored
from ops_assistant.store.conversations import Entry, Heading
from ops_assistant.store.database import Database
from ops_assistant.store.errors import DatabaseError

CONVERSATIONS_PER_WRITE = 200
RETRY_SECONDS = 1

log = structlog.get_logger()


class Scribe:
    def __init__(self, database: Database) -> None:
        self.problem: str | None = None
        """Why the last write failed, if it did."""
        self._database = database
        self._waiting: dict[asyncio.Future[bool], tuple[Heading, Sequence[Entry]]] = {}
        self._writer: asyncio.Task[None] | None = None
        self._retry_at = 0.0

    def append(self, heading: Heading, entries: Sequence[Entry]) -> asyncio.Future[bool]:
        """Resolves to whether the entries are stored."""
        written: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting[written] = (heading, entries)
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_all())
        return written

    async def _write_all(self) -> None:
        while batch := dict(islice(self._waiting.items(), CONVERSATIONS_PER_WRITE)):
            is_stored = False
            try:
                is_stored = await self._write(list(batch.values()))
            finally:
                for written in batch:
                    del self._waiting[written]
                    if not written.done():
                        written.set_result(is_stored)

    async def _write(self, additions: list[tuple[Heading, Sequence[Entry]]]) -> bool:
        if time.monotonic() < self._retry_at:
            return False
        try:
            await self._database.run(stored.append, *additions)
        except DatabaseError as error:
            if str(error) != self.problem:
                log.error("conversations are not being stored", problem=str(error))
            self.problem, self._retry_at = str(error), time.monotonic() + RETRY_SECONDS
        else:
            self.problem = None
        return self.problem is None
