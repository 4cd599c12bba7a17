"""What Mattermost sends, as what a person said or clicked."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from hmac import compare_digest
from typing import Annotated

import httpx2
from fastapi import APIRouter, HTTPException, Request
from pydantic import AliasPath, BaseModel, Field

from ops_assistant.agent.turn import new_id
from ops_assistant.channels.chat.bot import Bot, ChatChannel
from ops_assistant.channels.chat.platform import Clicked, Place, Said
from ops_assistant.channels.mattermost.api import ACTIONS_PATH, Context, Mattermost, signature
from ops_assistant.channels.requests import checked, fields_of
from ops_assistant.hub import Hub
from ops_assistant.jobs import Jobs
from ops_common.settings.chat import MattermostSettings

API_SECONDS = 15

Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9]{1,64}$")]


class Message(BaseModel):
    """A slash command has a `trigger_id`; an outgoing webhook has a `post_id`."""

    user_id: Id
    channel_id: Id
    text: str = ""
    root_id: str = ""
    post_id: Id | None = None
    trigger_id: str = ""
    trigger_word: str = ""


class Click(BaseModel):
    user_id: Id
    post_id: Id
    trigger_id: str = ""
    context: str = Field(validation_alias=AliasPath("context", "signed"))
    signature: str = Field(validation_alias=AliasPath("context", "signature"))


@asynccontextmanager
async def mattermost_channel(
    hub: Hub, jobs: Jobs, settings: MattermostSettings
) -> AsyncIterator[ChatChannel]:
    async with httpx2.AsyncClient(
        base_url=f"{str(settings.url).rstrip('/')}/api/v4/",
        headers={"Authorization": f"Bearer {settings.bot_token.get_secret_value()}"},
        timeout=API_SECONDS,
    ) as client:
        bot = Bot(hub, jobs, Mattermost(settings, client, hub.url))
        yield ChatChannel(bot, _router(bot, settings))


def _router(bot: Bot, settings: MattermostSettings) -> APIRouter:
    router = APIRouter()

    @router.post("/mattermost/messages")
    async def messages(request: Request) -> dict[str, str]:
        """Mattermost's slash command and outgoing webhook."""
        fields = await fields_of(request)
        token = str(fields.get("token"))
        if not any(_same(token, known.get_secret_value()) for known in settings.tokens):
            raise HTTPException(401, "Unknown token. Add it to mattermost.tokens.")
        message = checked(Message, fields)
        said = Said(
            person=message.user_id,
            place=Place(channel=message.channel_id, thread=message.root_id or None),
            message_id=message.post_id,
            text=message.text.removeprefix(message.trigger_word).lstrip(":, "),
        )
        await bot.receive(message.post_id or message.trigger_id or new_id(), said)
        return {}

    @router.post(ACTIONS_PATH)
    async def actions(request: Request) -> dict[str, str]:
        """A click on one of the bot's buttons."""
        click = checked(Click, await fields_of(request))
        if not _same(click.signature, signature(settings, click.context)):
            raise HTTPException(401, "This button was not made with the present bot_token.")
        context = Context.model_validate_json(click.context)
        clicked = Clicked(person=click.user_id, message_id=click.post_id, **dict(context))
        await bot.receive(click.trigger_id or new_id(), clicked)
        return {}

    return router


def _same(given: str, secret: str) -> bool:
    return compare_digest(given.encode(), secret.encode())
