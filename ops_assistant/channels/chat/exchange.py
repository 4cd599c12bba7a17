"""One message or click of a known person, and all that the bot says in return."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import assert_never

from pydantic import BaseModel

from ops_assistant.agent.events import ConfirmationAnswered, ConfirmationAsked, Event
from ops_assistant.agent.tools import Invocation, data_of
from ops_assistant.channels.chat import wording
from ops_assistant.channels.chat.courier import Courier, LiveMessage, Sent
from ops_assistant.channels.chat.platform import Clicked, Confirm, Decide, Restart, Said
from ops_assistant.conversations.conversation import ConflictError
from ops_assistant.conversations.service import NotFoundError
from ops_assistant.fleet.operations import LIST_TOOL, decision
from ops_assistant.hub import Hub
from ops_assistant.jobs import Checkpoint, key_of
from ops_assistant.markdown import code, plain
from ops_assistant.store.conversations import Entry
from ops_common.errors import UserError
from ops_common.identity import Caller
from ops_common.text import clip

# Most answers are ready sooner, and then cost one call to the platform.
FIRST_PROGRESS_SECONDS = 0.7
PROGRESS_SECONDS = 1.5
QUOTED_CHARACTERS = 200


class Delivery(BaseModel):
    incoming: Said | Clicked
    sent: Sent | None = None


@dataclass(frozen=True)
class Exchange:
    hub: Hub
    courier: Courier
    caller: Caller
    delivery: Delivery
    checkpoint: Checkpoint

    async def run(self) -> None:
        incoming = self.delivery.incoming
        if isinstance(incoming, Said):
            await self._ask(incoming.text or "/help", quoted=incoming.message_id is None)
            return
        match action := incoming.action:
            case Confirm():
                await self._confirm(incoming, action)
            case Decide():
                await self._decide(incoming, action)
            case Restart():
                await self._ask(
                    f"/restart {action.service} on {action.host} {action.reason}", quoted=True
                )
            case _:
                assert_never(action)

    async def _ask(self, text: str, *, quoted: bool) -> None:
        reply = await self._reply()
        if quoted:  # Nobody saw the question.
            reply.heading = f"{plain(self.caller.user)} asked {code(clip(text, QUOTED_CHARACTERS))}"
        if reply.sent.place.thread is None:
            await reply.show(wording.WORKING)  # This message starts the thread.
        # Each person has a conversation of their own, and so no tool result of another's.
        thread = reply.sent.thread
        conversation_id = key_of(self.caller.via, thread.channel, thread.thread, self.caller.user)
        try:
            entries = await self.hub.conversations.ask(
                self.caller, text, conversation_id, create=True
            )
        except UserError as error:
            await reply.show(plain(str(error)))
        else:
            await self._follow(reply, entries, conversation_id)

    async def _confirm(self, click: Clicked, action: Confirm) -> None:
        answer = ConfirmationAnswered(
            confirmation_id=action.confirmation_id,
            action="accept" if action.yes else "decline",
            content={"confirm": action.yes},
        )
        try:
            entries = await self.hub.conversations.answer(
                self.caller, action.conversation_id, answer
            )
        except NotFoundError:
            await self._whisper("Only the person who asked can answer. You can ask for yourself.")
        except ConflictError as error:
            await self._close_confirmation(click, action)
            if self.delivery.sent:  # The hub crashed while it followed this very click.
                await (await self._reply()).show(wording.INTERRUPTED)
            else:
                await self._whisper(str(error))
        else:
            await self._close_confirmation(click, action)
            await self._follow(await self._reply(), entries, action.conversation_id)

    async def _close_confirmation(self, click: Clicked, action: Confirm) -> None:
        """The conversation has the verdict: an earlier click or the web page may have given it."""
        conversation = await self.hub.conversations.open(self.caller, action.conversation_id)
        asked = answered = None
        for entry in conversation.entries:
            match entry.event:
                case ConfirmationAsked(confirmation_id=action.confirmation_id):
                    asked = entry.event
                case ConfirmationAnswered(confirmation_id=action.confirmation_id):
                    answered = entry.event
        if asked:
            card = wording.closed_confirmation(asked, answered, self.caller.user)
            await self.courier.redraw(click.place, click.message_id, card)

    async def _decide(self, click: Clicked, action: Decide) -> None:
        under_way = asyncio.Event()
        call = decision(self.caller, action.operation_id, action.yes, hosts=action.host)
        call = replace(call, on_progress=lambda *_: under_way.set())
        deciding = asyncio.create_task(self.hub.fleet.invoke_unlisted(call, beside=LIST_TOOL))
        deciding.add_done_callback(lambda _: under_way.set())
        await under_way.wait()
        await self._close_approval(click, action)
        try:
            operation = data_of(await deciding)
        except UserError as error:
            await self._whisper(str(error))
        else:
            if action.yes:
                await (await self._reply()).show(wording.result_of(operation))

    async def _close_approval(self, click: Clicked, action: Decide) -> None:
        """The server has the verdict: someone may have decided elsewhere, or time ran out."""
        arguments = {"hosts": action.host, "operation_id": action.operation_id}
        lookup = Invocation(self.caller, "get_operation", arguments)
        with suppress(UserError):  # The person may not see it.
            operation = data_of(await self.hub.fleet.invoke(lookup))
            if operation["outcome"] != "pending_approval":
                card = wording.closed_approval(operation)
                await self.courier.redraw(click.place, click.message_id, card)

    async def _follow(
        self, reply: LiveMessage, entries: AsyncIterator[Entry], conversation_id: str
    ) -> None:
        events: list[Event] = []

        async def collect() -> None:
            async for entry in entries:
                events.append(entry.event)

        collecting = asyncio.create_task(collect())
        await asyncio.wait([collecting], timeout=FIRST_PROGRESS_SECONDS)
        shown = None
        while not collecting.done():
            if (text := wording.progress(events)) != shown and await reply.show_progress(text):
                shown = text
            await asyncio.wait([collecting], timeout=PROGRESS_SECONDS)
        await collecting
        for message in wording.outcome(events, conversation_id):
            await reply.show(message.markdown, message.buttons)
            reply = LiveMessage(self.courier, Sent(place=reply.sent.thread))

    async def _reply(self) -> LiveMessage:
        incoming = self.delivery.incoming
        if self.delivery.sent is None:
            place = await self.courier.place_to_reply(incoming)
            self.delivery.sent = Sent(place=place, asker=incoming.person)
        return LiveMessage(self.courier, self.delivery.sent, self.checkpoint)

    async def _whisper(self, text: str) -> None:
        incoming = self.delivery.incoming
        await self.courier.whisper(incoming.place, incoming.person, plain(text))
