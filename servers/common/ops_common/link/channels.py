"""Many MCP sessions on one WebSocket, since each replica of a hub needs its own.

A frame is `CHANNEL PAYLOAD`. The payload is `open`, `close` or one JSON-RPC message.
"""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter
from pydantic import ValidationError

PATH = "/hosts/link"
OPEN, CLOSE = "open", "close"
MAX_FRAME_BYTES = 2_000_000

Streams = tuple[
    MemoryObjectReceiveStream[SessionMessage | Exception], MemoryObjectSendStream[SessionMessage]
]


class Channels:
    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send
        self._inboxes: dict[str, MemoryObjectSendStream[SessionMessage | Exception]] = {}
        self._opened: dict[str, asyncio.Event] = {}

    @asynccontextmanager
    async def open(self, channel: str) -> AsyncIterator[Streams]:
        """The streams of an MCP session. Both ends announce theirs; see `opened`."""
        inbox, incoming = anyio.create_memory_object_stream[SessionMessage | Exception](math.inf)
        outgoing, outbox = anyio.create_memory_object_stream[SessionMessage](math.inf)
        self._inboxes[channel], self._opened[channel] = inbox, asyncio.Event()
        self._send(f"{channel} {OPEN}")
        forwarder = asyncio.create_task(self._forward(channel, outbox))
        try:
            with inbox, incoming, outgoing, outbox:
                yield incoming, outgoing
        finally:
            forwarder.cancel()
            del self._opened[channel]
            if self._inboxes.pop(channel, None):
                self._send(f"{channel} {CLOSE}")

    async def opened(self, channel: str) -> None:
        """Wait until the other end has opened `channel` too."""
        await self._opened[channel].wait()

    def receive(self, frame: str) -> bool:
        """Deliver `frame`. False where its channel is not open here."""
        channel, _, payload = frame.partition(" ")
        if channel not in self._inboxes:
            return False
        if payload == OPEN:
            self._opened[channel].set()
        elif payload == CLOSE:
            self._inboxes.pop(channel).close()
        else:
            try:
                self._inboxes[channel].send_nowait(_parse(payload))
            except anyio.BrokenResourceError:
                return True  # The session is ending.
        return True

    def close_all(self) -> None:
        while self._inboxes:
            self._inboxes.popitem()[1].close()

    async def _forward(
        self, channel: str, outbox: MemoryObjectReceiveStream[SessionMessage]
    ) -> None:
        async for item in outbox:
            self._send(
                f"{channel} {item.message.model_dump_json(by_alias=True, exclude_unset=True)}"
            )


def _parse(payload: str) -> SessionMessage | Exception:
    try:
        return SessionMessage(jsonrpc_message_adapter.validate_json(payload, by_name=False))
    except ValidationError as error:
        return error
