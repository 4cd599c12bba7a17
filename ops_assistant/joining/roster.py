"""Keeps the fleet in step with the database's joined hosts, which commands and replicas change."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from secrets import token_hex

import structlog

from ops_assistant.fleet.connection import Connection, Target
from ops_assistant.fleet.fleet import Fleet
from ops_assistant.joining.switchboard import Outbox, Switchboard
from ops_assistant.store import hosts as stored
from ops_assistant.store.database import Database
from ops_assistant.store.errors import DatabaseError
from ops_assistant.store.hosts import JoinedHost
from ops_common.background import in_background

CHANGED = "hosts-changed"
POLL_SECONDS = 2
# A host that has joined and never dialled in is listed too, as not connected.
NOT_YET_LINKED: dict[str, str | None] = {"joined": None}

log = structlog.get_logger()


class Roster:
    def __init__(self, database: Database, fleet: Fleet) -> None:
        self.switchboard = Switchboard(database.peers)
        self.reserved = frozenset(fleet.hosts)
        """The hosts in the settings, whose names no joined host can take."""
        self._database = database
        self._fleet = fleet
        self._hosts: dict[str, JoinedHost] = {}
        self._connections: dict[str, dict[str, Connection]] = {}
        self._changed = asyncio.Event()
        database.peers.listen(CHANGED, lambda _: self._changed.set())

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self._update()
        async with in_background(self._watch(), self.switchboard.relay()):
            yield

    @asynccontextmanager
    async def link(self, name: str, servers: str) -> AsyncIterator[tuple[str, Outbox]]:
        """Record an open WebSocket of the host `name`. Yields its session and its outbox."""
        session = token_hex(8)
        with self.switchboard.holding(session) as outbox:
            await self._database.run(stored.link_opened, name, servers, session)
            await self._announce()
            try:
                yield session, outbox
            finally:
                with suppress(DatabaseError):
                    await self._database.run(stored.link_closed, name, session)
                await self._announce()

    async def _announce(self) -> None:
        self._changed.set()
        await self._database.peers.tell(CHANGED, "")

    async def _watch(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._changed.wait()
            self._changed.clear()
            with suppress(DatabaseError):
                await self._update()
            await asyncio.sleep(0.05)  # Hosts that arrive together are taken in together.

    async def _update(self) -> None:
        before, self._hosts = self._hosts, await self._database.run(stored.all_hosts)
        for name in (before.keys() | self._hosts.keys()) - self.reserved:
            if before.get(name) != self._hosts.get(name):
                await self._apply(name, before.get(name), self._hosts.get(name))

    async def _apply(self, name: str, old: JoinedHost | None, new: JoinedHost | None) -> None:
        was = (old.sessions or NOT_YET_LINKED) if old else {}
        now = (new.sessions or NOT_YET_LINKED) if new else {}
        log.info("host changed", host=name, connected=[key for key in now if now[key]])
        for session in filter(None, set(was.values()) - set(now.values())):
            self.switchboard.end(session)
        if old and new and (old.labels, was.keys()) == (new.labels, now.keys()):
            # A process that reconnects must not disturb calls to the host's other processes.
            for servers, connection in self._connections[name].items():
                if was[servers] != now[servers]:
                    connection.reopen()
            return
        self._connections.pop(name, None)
        await self._fleet.detach(name)
        if new:
            self._connections[name] = {
                servers: Connection(name, servers, partial(self._transport, name, servers))
                for servers in now
            }
            self._fleet.attach(name, new.labels, list(self._connections[name].values()))

    def _transport(self, name: str, servers: str) -> Target:
        host = self._hosts.get(name)
        return self.switchboard.transport(host.sessions.get(servers) if host else None)
