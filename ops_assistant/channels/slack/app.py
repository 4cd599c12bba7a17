"""One Bolt app behind both transports. It only stores what arrives, and then acknowledges it."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from aiohttp import ClientSession, ClientTimeout
from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import ValidationError
from slack_bolt import BoltResponse
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.adapter.starlette.async_handler import to_starlette_response
from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltRequest
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.error import BoltUnhandledRequestError
from slack_sdk.signature import SignatureVerifier
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.web.async_client import AsyncWebClient

from ops_assistant.channels.chat.bot import Bot, ChatChannel
from ops_assistant.channels.requests import fields_of, json_object
from ops_assistant.channels.slack import payloads
from ops_assistant.channels.slack.api import Slack
from ops_assistant.hub import Hub
from ops_assistant.jobs import Jobs
from ops_common.errors import UserError
from ops_common.settings.chat import SlackSettings

API_SECONDS = 15
PING_SECONDS = 5
ANYTHING = re.compile("")
# Bolt takes a payload's shape on trust.
MALFORMED = (ValidationError, AttributeError, LookupError, TypeError)
NOT_SLACKS = "This is not an event, a command or a click as Slack sends them."


@asynccontextmanager
async def slack_channel(
    hub: Hub, jobs: Jobs, settings: SlackSettings
) -> AsyncIterator[ChatChannel]:
    async with AsyncExitStack() as stack:
        session = await stack.enter_async_context(ClientSession(timeout=ClientTimeout(API_SECONDS)))
        client = AsyncWebClient(
            settings.bot_token.get_secret_value(),
            base_url=str(settings.api_url),
            session=session,
            retry_handlers=[],
        )
        bot = Bot(hub, jobs, Slack(settings, client))
        app, router = _bolt_app(bot), APIRouter()
        if settings.signing_secret:
            _serve_events(
                router, app, SignatureVerifier(settings.signing_secret.get_secret_value())
            )
        if settings.app_token:
            token = settings.app_token.get_secret_value()
            handler = AsyncSocketModeHandler(
                app, token, web_client=client, ping_interval=PING_SECONDS
            )
            stack.push_async_callback(handler.client.close)
            stack.callback(asyncio.create_task(_stay_connected(handler.client)).cancel)
        yield ChatChannel(bot, router)


async def _stay_connected(socket: SocketModeClient) -> None:
    async with asyncio.TaskGroup() as tasks:
        # It tries until it succeeds, and connects again by itself. The hub serves meanwhile.
        tasks.create_task(socket.connect())  # type: ignore[no-untyped-call]
        while True:
            # After a failed handshake the SDK would try that short-lived address for ever.
            await asyncio.sleep(PING_SECONDS / 2)
            socket.wss_uri = None


def _bolt_app(bot: Bot) -> AsyncApp:
    app = AsyncApp(
        name="ops-assistant",
        logger=logging.getLogger("slack"),
        authorize=_authorize,
        process_before_response=True,
        raise_error_for_unhandled_request=True,
        # Bolt would parse a body before it checks the signature, so that is done here.
        request_verification_enabled=False,
        attaching_conversation_kwargs_enabled=False,
    )

    async def store(payload: payloads.MessageEvent | payloads.Command | payloads.Click) -> None:
        await bot.receive(payload.delivery_id, payload.meaning())

    @app.event("app_mention")
    @app.event("message")
    async def on_message(body: dict[str, Any], event: dict[str, Any]) -> None:
        for_the_bot = event["type"] == "app_mention" or event.get("channel_type") == "im"
        if for_the_bot and payloads.is_from_a_person(event):
            await store(payloads.MessageEvent.model_validate(body))

    @app.command(ANYTHING)
    async def on_command(body: dict[str, Any], ack: AsyncAck) -> None:
        await store(payloads.Command.model_validate(body))
        await ack()

    @app.block_action(ANYTHING)
    async def on_click(body: dict[str, Any], ack: AsyncAck) -> None:
        await store(payloads.Click.model_validate(body))
        await ack()

    app.error(_explain)
    return app


async def _authorize() -> AuthorizeResult:
    """Bolt's own way asks Slack, which would hold up the first acknowledgement, or lose it."""
    return AuthorizeResult(enterprise_id=None, team_id=None)


async def _explain(error: Exception, logger: logging.Logger) -> BoltResponse:
    if isinstance(error, BoltUnhandledRequestError):
        return BoltResponse(status=200)  # Slack turns an app off after too many failures.
    if isinstance(error, MALFORMED):
        return BoltResponse(status=400, body={"detail": NOT_SLACKS})
    logger.error("event not stored", exc_info=error)
    return BoltResponse(status=503, body={"detail": "The event was not stored. Send it again."})


def _serve_events(router: APIRouter, app: AsyncApp, verifier: SignatureVerifier) -> None:
    @router.post("/slack/events")
    async def events(request: Request) -> Response:
        """Slack's events, slash commands and button clicks."""
        if not _is_signed(verifier, await request.body(), request):
            raise HTTPException(401, "Bad or old signature. Check signing_secret and the clock.")
        fields = await fields_of(request)
        if isinstance(payload := fields.get("payload"), str):
            fields = json_object(payload)
        try:
            # The mode in which Bolt takes a body that is parsed already.
            parsed = AsyncBoltRequest(body=fields, mode="socket_mode")
            return to_starlette_response(await app.async_dispatch(parsed))
        except MALFORMED:
            raise UserError(NOT_SLACKS) from None


def _is_signed(verifier: SignatureVerifier, body: bytes, request: Request) -> bool:
    try:
        return verifier.is_valid_request(body, request.headers)
    except OverflowError:  # A timestamp of hundreds of digits.
        return False
