"""Carries frames between MCP sessions and hosts' WebSockets, whichever replica holds each."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from secrets import token_hex

from ops_assistant.store.peers import Peers
from ops_common.errors import UserError
from ops_common.link.channels import Channels, Streams

TO_HOST, FROM_HOST = "to-host", "from-host"
OPEN_SECONDS = 10

Outbox = asyncio.Queue[str | None]
"""Frames for one WebSocket. None closes it."""


class Switchboard:
    """A session is one WebSocket's id. Frames stay within theirs, so no host speaks for another."""

    def __init__(self, peers: Peers) -> None:
        self._peers = peers
        self._outboxes: dict[str, Outbox] = {}
        self._channels: dict[str, Channels] = {}
        self._for_peers: asyncio.Queue[tuple[str, str]] = asyncio.Queue()
        peers.listen(TO_HOST, lambda message: self._put(*message.split(" ", 1)))
        peers.listen(FROM_HOST, lambda message: self._deliver(*message.split(" ", 1)))

    async def relay(self) -> None:
        """Runs for as long as the hub does. One task sends, which keeps frames in order."""
        while True:
            await self._peers.tell(*await self._for_peers.get())

    @contextmanager
    def holding(self, session: str) -> Iterator[Outbox]:
        outbox = self._outboxes[session] = Outbox()
        try:
            yield outbox
        finally:
            del self._outboxes[session]
            self.end(session)

    def from_host(self, session: str, frame: str) -> None:
        if not self._deliver(session, frame):
            self._for_peers.put_nowait((FROM_HOST, f"{session} {frame}"))

    def end(self, session: str) -> None:
        self._put(session, None)
        if channels := self._channels.pop(session, None):
            channels.close_all()

    @asynccontextmanager
    async def transport(self, session: str | None) -> AsyncIterator[Streams]:
        if session is None:
            raise UserError("it is not connected.")
        channels = self._channels.setdefault(session, Channels(partial(self._to_host, session)))
        channel = token_hex(6)
        async with channels.open(channel) as streams:
            async with asyncio.timeout(OPEN_SECONDS):
                await channels.opened(channel)
            yield streams

    def _to_host(self, session: str, frame: str) -> None:
        if not self._put(session, frame):
            self._for_peers.put_nowait((TO_HOST, f"{session} {frame}"))

    def _put(self, session: str, frame: str | None) -> bool:
        if outbox := self._outboxes.get(session):
            outbox.put_nowait(frame)
        return outbox is not None

    def _deliver(self, session: str, frame: str) -> bool:
        return session in self._channels and self._channels[session].receive(frame)
