"""What the bot says, as calls to Mattermost's REST API."""

import hmac
from collections.abc import Mapping, Sequence
from typing import Any

import httpx2

from ops_assistant.agent.events import Frozen
from ops_assistant.channels.chat import markup
from ops_assistant.channels.chat.platform import Action, Button, Place, UnavailableError, error_for
from ops_common.settings.chat import MattermostSettings

ACTIONS_PATH = "/mattermost/actions"


class Context(Frozen):
    """What a button sends back. Mattermost keeps it from its users."""

    place: Place
    action: Action


def signature(settings: MattermostSettings, context: str) -> str:
    """A click carries no token, so this is the only proof that Mattermost sent it."""
    return hmac.new(
        settings.bot_token.get_secret_value().encode(), context.encode(), "sha256"
    ).hexdigest()


class Mattermost:
    name = "mattermost"
    dialect = markup.MATTERMOST

    def __init__(
        self, settings: MattermostSettings, client: httpx2.AsyncClient, hub_url: str
    ) -> None:
        self.users: Mapping[str, str] = settings.users
        self.alerts_channel = settings.alerts_channel
        self._settings = settings
        self._client = client
        self._hub_url = hub_url

    async def post(self, place: Place, text: str, buttons: Sequence[Button]) -> str:
        where = {"channel_id": place.channel, "root_id": place.thread or ""}
        return str(
            (await self._call("POST", "posts", where | self._message(place, text, buttons)))["id"]
        )

    async def update(
        self, place: Place, message_id: str, text: str, buttons: Sequence[Button]
    ) -> None:
        await self._call("PUT", f"posts/{message_id}/patch", self._message(place, text, buttons))

    async def whisper(self, place: Place, person: str, text: str) -> None:
        # An ephemeral post would need a bot that administers the server.
        await self.post(Place(channel=await self.direct_channel(person)), text, ())

    async def direct_channel(self, person: str) -> str:
        members = [(await self._call("GET", "users/me"))["id"], person]
        return str((await self._call("POST", "channels/direct", members))["id"])

    async def thread_of(self, place: Place, message_id: str) -> Place:
        # An outgoing webhook does not name the thread, and only a thread's root takes replies.
        root = place.thread or (await self._call("GET", f"posts/{message_id}"))["root_id"]
        return Place(channel=place.channel, thread=root or message_id)

    def _message(self, place: Place, text: str, buttons: Sequence[Button]) -> dict[str, Any]:
        actions = [self._button(place, *each) for each in enumerate(buttons)]
        attachments = [{"actions": actions}] if actions else []
        return {"message": text, "props": {"unsafe_links": "true", "attachments": attachments}}

    def _button(self, place: Place, index: int, button: Button) -> dict[str, Any]:
        context = Context(place=place, action=button.action).model_dump_json()
        return {
            "id": f"{button.action.do}{index}",
            "type": "button",
            "name": button.label,
            "style": button.style or "default",
            "integration": {
                "url": self._hub_url + ACTIONS_PATH,
                "context": {"signed": context, "signature": signature(self._settings, context)},
            },
        }

    async def _call(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        try:
            response = await self._client.request(method, path, json=body)
        except httpx2.HTTPError as error:
            raise UnavailableError(f"{path}: {error!r}") from error
        if not response.is_success:
            problem = f"{path}: {response.status_code} {response.text[:300]}"
            raise error_for(response.status_code, response.headers, problem)
        return dict(response.json())
