"""Entries as server-sent events."""

from collections.abc import AsyncIterator
from typing import Any

from pydantic_core import to_json
from sse_starlette import EventSourceResponse, ServerSentEvent

from ops_assistant.store.conversations import Entry


def on_the_wire(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "time": entry.time,
        "conversation_id": entry.conversation_id,
        "turn_id": entry.turn_id,
        **entry.event.model_dump(exclude={"private"}),
    }


def event_stream(entries: AsyncIterator[Entry]) -> EventSourceResponse:
    events = (
        ServerSentEvent(to_json(on_the_wire(entry)).decode(), id=str(entry.id), sep="\n")
        async for entry in entries
    )
    return EventSourceResponse(events, sep="\n")
