"""Peers through PostgreSQL's advisory locks and notifications."""

import asyncio
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from secrets import token_hex
from typing import Any, LiteralString

import psycopg
import structlog

from ops_assistant.store.errors import DatabaseError
from ops_assistant.store.peers import RECONNECTED, Peers
from ops_common.background import in_background

# A notification holds under 8,000 bytes. Those of one statement arrive together and in order.
PART_CHARACTERS = 7_600
RETRY_SECONDS = 1
# So that the locks of a hub whose machine died are free again in half a minute.
KEEPALIVE = (
    "SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
)

log = structlog.get_logger()


class PostgresPeers(Peers):
    def __init__(self, url: str) -> None:
        super().__init__()
        self._url = url
        self._name = token_hex(8)
        self._session: psycopg.AsyncConnection[Any] | None = None
        self._held: set[str] = set()
        self._connected = asyncio.Event()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with in_background(self._stay_connected()):
            await self._connected.wait()
            yield

    async def try_lock(self, name: str) -> bool:
        # PostgreSQL counts a session's locks, and one unlock has to be enough.
        if name not in self._held and await self._ask(
            "SELECT pg_try_advisory_lock(hashtextextended(%s, 0))", name
        ):
            self._held.add(name)
        return name in self._held

    async def unlock(self, name: str) -> None:
        self._held.discard(name)
        with suppress(DatabaseError):  # A lost session holds no locks.
            await self._ask("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", name)

    async def tell(self, topic: str, message: str) -> None:
        text = b64encode(message.encode()).decode()
        starts = range(0, len(text) or 1, PART_CHARACTERS)
        parts = [
            f"{self._name} {topic} {starts[-1] - start} {text[start : start + PART_CHARACTERS]}"
            for start in starts
        ]
        with suppress(DatabaseError):  # The others catch up when they hear RECONNECTED.
            await self._ask("SELECT pg_notify('ops_assistant', unnest(%s::text[]))", parts)

    async def _ask(self, query: LiteralString, argument: object) -> object:
        if self._session is None:
            raise DatabaseError("The database cannot be reached. Try again when it is back.")
        try:
            cursor = await asyncio.shield(self._session.execute(query, [argument]))
            row = await cursor.fetchone()
        except psycopg.OperationalError as error:
            raise DatabaseError(f"The database failed: {error}.") from error
        return row and row[0]

    async def _stay_connected(self) -> None:
        while True:
            try:
                async with await self._connect() as session, await self._connect() as inbox:
                    await session.execute(KEEPALIVE)
                    await inbox.execute("LISTEN ops_assistant")
                    self._session = session
                    self._connected.set()
                    self._deliver(RECONNECTED, "")
                    await self._receive(inbox)
            except psycopg.OperationalError as error:
                log.error("lost the database; reconnecting", problem=str(error))
            self._session = None
            self._held.clear()
            await asyncio.sleep(RETRY_SECONDS)

    async def _connect(self) -> psycopg.AsyncConnection[Any]:
        return await psycopg.AsyncConnection.connect(
            self._url, autocommit=True, connect_timeout=5, keepalives_idle=15
        )

    async def _receive(self, inbox: psycopg.AsyncConnection[Any]) -> None:
        parts: defaultdict[str, list[str]] = defaultdict(list)
        async for notification in inbox.notifies():
            sender, topic, remaining, part = notification.payload.split(" ")
            if sender != self._name:
                parts[sender].append(part)
                if remaining == "0":
                    self._deliver(topic, b64decode("".join(parts.pop(sender))).decode())

    def _deliver(self, topic: str, message: str) -> None:
        for listener in self._listeners[topic]:
            # Through the loop, so that a listener that fails cannot end the connection.
            asyncio.get_running_loop().call_soon(listener, message)
