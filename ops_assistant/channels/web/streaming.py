"""Entries as server-sent events, for as long as the reader stays signed in."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Any
from weakref import WeakValueDictionary

from fastapi import Request
from pydantic_core import to_json
from sse_starlette import EventSourceResponse, ServerSentEvent

from ops_assistant.channels.web.callers import SESSION_COOKIE, find_caller
from ops_assistant.store.conversations import Entry
from ops_assistant.store.errors import DatabaseError

# No event goes out on a check older than this, and a silent stream is checked this often.
TRUSTED_SECONDS = 0.1
IDLE_CHECK_SECONDS = 1


class _Trust:
    """When a secret was last found valid. All streams that were opened with it share this."""

    def __init__(self) -> None:
        self.checked_at = time.monotonic()


_trusts: WeakValueDictionary[object, _Trust] = WeakValueDictionary()


def on_the_wire(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "time": entry.time,
        "conversation_id": entry.conversation_id,
        "turn_id": entry.turn_id,
        **entry.event.model_dump(exclude={"private"}),
    }


def event_stream(request: Request, entries: AsyncIterator[Entry]) -> EventSourceResponse:
    events = (
        ServerSentEvent(to_json(on_the_wire(entry)).decode(), id=str(entry.id), sep="\n")
        async for entry in _until_revoked(request, entries)
    )
    return EventSourceResponse(events, sep="\n")


async def _until_revoked(request: Request, entries: AsyncIterator[Entry]) -> AsyncIterator[Entry]:
    secret = (request.headers.get("authorization"), request.cookies.get(SESSION_COOKIE))
    trust = _trusts.setdefault(secret, _Trust())
    upcoming = asyncio.ensure_future(anext(entries, None))
    try:
        while True:
            await asyncio.wait([upcoming], timeout=IDLE_CHECK_SECONDS)
            if (now := time.monotonic()) - trust.checked_at > TRUSTED_SECONDS:
                if not await _is_signed_in(request):
                    return
                trust.checked_at = now
            if upcoming.done():
                if (entry := upcoming.result()) is None:
                    return
                yield entry
                upcoming = asyncio.ensure_future(anext(entries, None))
    finally:
        upcoming.cancel()


async def _is_signed_in(request: Request) -> bool:
    try:
        return await find_caller(request) is not None
    except DatabaseError:
        return False  # The reader reconnects, and is told why.
