"""`POST /webhook`: text in, text out, for any tool that can post Slack-style messages."""

from dataclasses import replace

import httpx2
import structlog
from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, HttpUrl

from ops_assistant.agent.events import TurnEnded
from ops_assistant.agent.turn import new_id
from ops_assistant.channels.chat import markup, wording
from ops_assistant.channels.requests import checked, fields_of
from ops_assistant.channels.web.callers import TokenOwner
from ops_assistant.conversations.service import MAX_MESSAGE_CHARACTERS
from ops_assistant.hub import Hub
from ops_assistant.jobs import Checkpoint, Jobs, Queue, key_of
from ops_assistant.markdown import code
from ops_common.identity import Caller

RESPONSE_SECONDS = 15

log = structlog.get_logger()


class Message(BaseModel):
    text: str = Field(pattern=r"\S", max_length=MAX_MESSAGE_CHARACTERS)
    thread: str | None = Field(default=None, max_length=200)
    """Messages of one user with the same `thread` are one conversation."""
    response_url: HttpUrl | None = None


class Answer(BaseModel):
    text: str
    operation_id: str | None = None
    """The operation that now waits for approval."""


class Deferred(BaseModel):
    caller: Caller
    message: Message


def webhook_router(hub: Hub, jobs: Jobs) -> APIRouter:
    async def answer_later(deferred: Deferred, _: Checkpoint) -> None:
        answer = await _answer(hub, deferred.caller, deferred.message)
        await _send(str(deferred.message.response_url), answer)

    router, later = APIRouter(), Queue(jobs, "webhook", Deferred, answer_later)

    @router.post("/webhook", response_model_exclude_none=True)
    async def webhook(request: Request, owner: TokenOwner) -> Answer:
        """Ask as the token's user. A restart comes back as an operation that waits for approval."""
        caller = replace(owner, via="webhook")
        message = checked(Message, await fields_of(request))
        if not (url := message.response_url):
            return await _answer(hub, caller, message)
        if not _is_configured(hub, url):
            note = f"Note: {code(_host(url))} is not in webhook.response_hosts, so it got nothing."
            return await _answer(hub, caller, message, note)
        await later.add(new_id(), Deferred(caller=caller, message=message))
        return Answer(text=wording.WORKING)

    return router


def _host(url: HttpUrl) -> str:
    usual = url.port == {"http": 80, "https": 443}[url.scheme]
    return str(url.host) if usual else f"{url.host}:{url.port}"


def _is_configured(hub: Hub, url: HttpUrl) -> bool:
    listed = {host.lower() for host in hub.settings.webhook.response_hosts}
    return bool(listed & {_host(url), f"{url.host}:{url.port}"})


async def _answer(hub: Hub, caller: Caller, message: Message, note: str = "") -> Answer:
    conversation_id = key_of(caller.via, message.thread, caller.user) if message.thread else None
    entries = await hub.conversations.ask(caller, message.text, conversation_id, create=True)
    events = [entry.event async for entry in entries]
    pending = [operation for _, operation in wording.pending_operations(events)]
    paragraphs = [note, *(each.markdown for each in wording.outcome(events, ""))]
    if not isinstance(events[-1], TurnEnded):
        paragraphs.append("This conversation waits for your answer on the web page.")
    return Answer(
        text="\n\n".join(filter(None, (markup.render(each, markup.SLACK) for each in paragraphs))),
        operation_id=pending[0]["operation_id"] if pending else None,
    )


async def _send(url: str, answer: Answer) -> None:
    # It follows no redirect, which could lead off the configured hosts.
    async with httpx2.AsyncClient(timeout=RESPONSE_SECONDS) as client:
        try:
            response = await client.post(url, json=answer.model_dump(exclude_none=True))
            problem = None if response.is_success else f"status {response.status_code}"
        except httpx2.HTTPError as error:
            problem = type(error).__name__
    if problem:  # Without the address, which is a secret.
        log.error("response_url did not take the answer", problem=problem)
