"""What the bot says, as calls to Slack's Web API."""

from collections.abc import Mapping, Sequence
from typing import Any

from aiohttp import ClientError, ClientResponse
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from ops_assistant.channels.chat import markup
from ops_assistant.channels.chat.platform import (
    Button,
    Place,
    UnavailableError,
    error_for,
)
from ops_common.settings.chat import SlackSettings
from ops_common.text import clip

MAX_LABEL_CHARACTERS = 75
PASSING_ERRORS = {"fatal_error", "internal_error", "request_timeout", "service_unavailable"}


class Slack:
    name = "slack"
    dialect = markup.SLACK

    def __init__(self, settings: SlackSettings, client: AsyncWebClient) -> None:
        self.users: Mapping[str, str] = settings.users
        self.alerts_channel = settings.alerts_channel
        self._client = client

    async def post(self, place: Place, text: str, buttons: Sequence[Button]) -> str:
        posted = await self._call(
            "chat.postMessage",
            **_message(place, text, buttons),
            thread_ts=place.thread,
            unfurl_links=False,
            unfurl_media=False,
        )
        return str(posted["ts"])

    async def update(
        self, place: Place, message_id: str, text: str, buttons: Sequence[Button]
    ) -> None:
        await self._call("chat.update", **_message(place, text, buttons), ts=message_id)

    async def whisper(self, place: Place, person: str, text: str) -> None:
        message = _message(place, text, ())
        await self._call("chat.postEphemeral", **message, thread_ts=place.thread, user=person)

    async def direct_channel(self, person: str) -> str:
        return str((await self._call("conversations.open", users=person))["channel"]["id"])

    async def thread_of(self, place: Place, message_id: str) -> Place:
        return Place(channel=place.channel, thread=place.thread or message_id)

    async def _call(self, method: str, **fields: object) -> AsyncSlackResponse:
        given = {name: value for name, value in fields.items() if value is not None}
        try:
            return await self._client.api_call(method, json=given)
        except (ClientError, TimeoutError) as error:
            raise UnavailableError(f"{method}: {error!r}") from error
        except SlackApiError as error:
            response = error.response
            if isinstance(response, ClientResponse):
                raise UnavailableError(f"{method}: the answer is not JSON") from error
            problem = response.get("error") or response.status_code
            status = 503 if problem in PASSING_ERRORS else response.status_code
            raise error_for(status, response.headers, f"{method}: {problem}") from error


def _message(place: Place, text: str, buttons: Sequence[Button]) -> dict[str, Any]:
    # `verbatim` and `parse` stop Slack from finding links and mentions by itself.
    blocks: list[dict[str, Any]] = [
        {
            "type": "section",
            "expand": True,
            "text": {"type": "mrkdwn", "text": text, "verbatim": True},
        }
    ]
    if buttons:
        blocks.append(
            {"type": "actions", "elements": [_button(*each) for each in enumerate(buttons)]}
        )
    return {"channel": place.channel, "text": text, "blocks": blocks, "parse": "none"}


def _button(index: int, button: Button) -> dict[str, Any]:
    return {
        "type": "button",
        "action_id": f"{button.action.do}{index}",
        "text": {"type": "plain_text", "text": clip(button.label, MAX_LABEL_CHARACTERS)},
        "value": button.action.model_dump_json(),
    } | ({"style": button.style} if button.style else {})
