"""Stored conversations: listed, searched, read by the page, exported and deleted."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic_core import to_json

from ops_assistant.agent.events import TextDelta, ToolProgress
from ops_assistant.channels.web.callers import SignedIn, TheHub
from ops_assistant.channels.web.streaming import on_the_wire
from ops_assistant.channels.web.timeline import timeline
from ops_assistant.conversations.conversation import Conversation
from ops_assistant.store import conversations as stored
from ops_assistant.store.conversations import Heading

router = APIRouter(prefix="/api/conversations")


@router.get("")
async def list_conversations(
    hub: TheHub, caller: SignedIn, search: Annotated[str, Query(max_length=200)] = ""
) -> list[Heading]:
    return await hub.database.run(stored.headings, caller.user, search)


@router.get("/{conversation_id}")
async def read(
    hub: TheHub,
    caller: SignedIn,
    conversation_id: str,
    turns: Annotated[int, Query(ge=0, le=500)] = 20,
    before: Annotated[int | None, Query(ge=0)] = None,
) -> Response:
    """The last `turns` turns, or those before turn number `before`."""
    conversation = await hub.conversations.open(caller, conversation_id)
    return Response(to_json(_page(conversation, turns, before)), media_type="application/json")


@router.get("/{conversation_id}/timeline")
async def export(hub: TheHub, caller: SignedIn, conversation_id: str) -> Response:
    conversation = await hub.conversations.open(caller, conversation_id)
    name = f"incident-{conversation.entries[0].time:%Y-%m-%d-%H%M}.md"
    return Response(
        timeline(conversation),
        media_type="text/markdown",
        headers={"content-disposition": f'attachment; filename="{name}"'},
    )


@router.delete("/{conversation_id}", status_code=204)
async def delete(hub: TheHub, caller: SignedIn, conversation_id: str) -> None:
    await hub.conversations.delete(caller, conversation_id)


def _page(conversation: Conversation, turns: int, before: int | None) -> dict[str, Any]:
    candidates = list(conversation.turns.values())[:before]
    earlier = max(len(candidates) - turns, 0)
    # Once a turn is answered, its other events hold all that its deltas and progress did.
    omitted = {
        turn.id: (TextDelta, ToolProgress) if turn.ended and turn.ended.reason == "answered" else ()
        for turn in candidates[earlier:]
    }
    return {
        "title": conversation.heading.title,
        "earlier": earlier,
        "last_event_id": conversation.entries[-1].id,
        "events": [
            on_the_wire(entry)
            for entry in conversation.entries
            if entry.turn_id in omitted and not isinstance(entry.event, omitted[entry.turn_id])
        ],
    }
