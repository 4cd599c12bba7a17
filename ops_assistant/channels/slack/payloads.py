"""What Slack sends, as what a person said or clicked."""

import re
from typing import Annotated

from pydantic import AliasPath, BaseModel, Field, Json

from ops_assistant.channels.chat.platform import Action, Clicked, Place, Said

# Every other subtype is a bot's message, an edit or a notice.
TYPED_BY_PEOPLE = (None, "file_share", "thread_broadcast")

Id = Annotated[str, Field(min_length=1, max_length=200)]


def as_typed(text: str) -> str:
    """Slack's `text` without mentions, and without the links that it makes of `api.service`."""
    text = re.sub(r"<@[^<>]*>[:,]?", " ", text)
    text = re.sub(r"<(?:[^<>|]*\|)?([^<>]*)>", r"\1", text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


class Message(BaseModel):
    user: Id
    channel: Id
    ts: Id
    thread_ts: Id | None = None
    text: str = ""


class MessageEvent(BaseModel):
    delivery_id: Id = Field(validation_alias="event_id")
    event: Message

    def meaning(self) -> Said:
        event = self.event
        place = Place(channel=event.channel, thread=event.thread_ts)
        return Said(person=event.user, place=place, message_id=event.ts, text=as_typed(event.text))


class Command(BaseModel):
    delivery_id: Id = Field(validation_alias="trigger_id")
    user_id: Id
    channel_id: Id
    text: str = ""

    def meaning(self) -> Said:
        place = Place(channel=self.channel_id)
        return Said(person=self.user_id, place=place, message_id=None, text=as_typed(self.text))


class Click(BaseModel):
    delivery_id: Id = Field(validation_alias="trigger_id")
    user: Id = Field(validation_alias=AliasPath("user", "id"))
    channel: Id = Field(validation_alias=AliasPath("channel", "id"))
    ts: Id = Field(validation_alias=AliasPath("message", "ts"))
    thread_ts: Id | None = Field(None, validation_alias=AliasPath("message", "thread_ts"))
    action: Json[Action] = Field(validation_alias=AliasPath("actions", 0, "value"))

    def meaning(self) -> Clicked:
        place = Place(channel=self.channel, thread=self.thread_ts)
        return Clicked(person=self.user, place=place, message_id=self.ts, action=self.action)


def is_from_a_person(event: dict[str, object]) -> bool:
    return not event.get("bot_id") and event.get("subtype") in TYPED_BY_PEOPLE
