"""The chat API. Opening a stream with GET never acts, because browsers reconnect by themselves."""

from typing import Annotated, Literal

from fastapi import APIRouter, Header, Request
from pydantic import BaseModel, ConfigDict, Field, StrictBool
from sse_starlette import EventSourceResponse

from ops_assistant.agent.events import ConfirmationAnswered
from ops_assistant.channels.web.callers import SignedIn, TheHub
from ops_assistant.channels.web.streaming import event_stream
from ops_assistant.conversations.service import MAX_MESSAGE_CHARACTERS

router = APIRouter(prefix="/api")


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid")

    message: str = Field(max_length=MAX_MESSAGE_CHARACTERS)
    conversation_id: str | None = Field(default=None, max_length=200)


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    action: Literal["accept", "decline"]
    content: dict[str, StrictBool | int | float | str | list[str]] = Field(default_factory=dict)


@router.post("/chat")
async def chat(
    request: Request, hub: TheHub, caller: SignedIn, body: Message
) -> EventSourceResponse:
    entries = await hub.conversations.ask(caller, body.message, body.conversation_id)
    return event_stream(request, entries)


@router.get("/conversations/{conversation_id}/events")
async def follow(
    request: Request,
    hub: TheHub,
    caller: SignedIn,
    conversation_id: str,
    after: int = 0,
    last_event_id: Annotated[int, Header()] = 0,
) -> EventSourceResponse:
    entries = await hub.conversations.follow(caller, conversation_id, max(after, last_event_id))
    return event_stream(request, entries)


@router.post("/conversations/{conversation_id}/confirmations/{confirmation_id}")
async def answer(
    request: Request,
    hub: TheHub,
    caller: SignedIn,
    conversation_id: str,
    confirmation_id: str,
    body: Answer,
) -> EventSourceResponse:
    answered = ConfirmationAnswered(confirmation_id=confirmation_id, **body.model_dump())
    return event_stream(request, await hub.conversations.answer(caller, conversation_id, answered))


@router.post("/conversations/{conversation_id}/stop", status_code=204)
async def stop(hub: TheHub, caller: SignedIn, conversation_id: str) -> None:
    await hub.conversations.stop(caller, conversation_id)
