"""What every channel does: ask, answer a confirmation, stop, and follow along."""

import asyncio
from bisect import bisect_right
from collections.abc import AsyncIterator
from weakref import WeakValueDictionary

from ops_assistant.agent.events import ConfirmationAnswered, TurnEnded, TurnPaused, TurnStarted
from ops_assistant.agent.loop import Agent
from ops_assistant.agent.turn import Turn, new_id
from ops_assistant.conversations.conversation import Conversation
from ops_assistant.store import conversations as stored
from ops_assistant.store.conversations import Entry, Heading
from ops_assistant.store.database import Database
from ops_common.errors import UserError
from ops_common.identity import Caller
from ops_common.results import clip

MAX_MESSAGE_CHARACTERS = 8_000
MAX_RUNNING_TURNS_PER_USER = 20
TITLE_CHARACTERS = 80


class NotFoundError(UserError):
    pass


class ConflictError(UserError):
    pass


class BusyError(UserError):
    pass


class Conversations:
    """A turn runs to its end whether or not anyone reads the entries that these methods return."""

    def __init__(self, agent: Agent, database: Database) -> None:
        self._agent = agent
        self._database = database
        # A conversation stays in memory while a turn, a reader or an unfinished write holds it.
        self._open: WeakValueDictionary[str, Conversation] = WeakValueDictionary()
        self._loading: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._tasks: dict[asyncio.Task[None], str] = {}

    async def ask(
        self, caller: Caller, text: str, conversation_id: str | None = None, *, create: bool = False
    ) -> AsyncIterator[Entry]:
        """Start a turn, and return its entries up to its end or its pause.

        With `create`, an unknown id starts a conversation, for a channel that derives its own ids.
        """
        if not 0 < len(text := text.strip()) <= MAX_MESSAGE_CHARACTERS:
            raise UserError(f"Send a message of 1 to {MAX_MESSAGE_CHARACTERS:,} characters.")
        title = clip(" ".join(text.split()), TITLE_CHARACTERS)
        if conversation_id is None:
            conversation = self._remember(Heading(new_id(), caller.user, title), [])
        else:
            conversation = await self.open(caller, conversation_id, title if create else None)
        if list(self._tasks.values()).count(caller.user) >= MAX_RUNNING_TURNS_PER_USER:
            raise BusyError("Too many of your questions are running. Wait for one, or stop one.")
        return self._run(
            conversation, conversation.new_turn(), caller, TurnStarted(user=caller.user, text=text)
        )

    async def answer(
        self, caller: Caller, conversation_id: str, answer: ConfirmationAnswered
    ) -> AsyncIterator[Entry]:
        """Pass on a person's answer to a confirmation, and return the entries that follow."""
        conversation = await self.open(caller, conversation_id)
        while turn := _turn_awaiting(conversation, answer.confirmation_id):
            if task := conversation.running.get(turn.id):
                await asyncio.wait([task])  # The turn's other calls finish first.
            else:
                return self._run(conversation, turn, caller, answer)
        raise ConflictError("This confirmation is no longer open. Ask again if you still want it.")

    async def stop(self, caller: Caller, conversation_id: str) -> None:
        await _cancel(list((await self.open(caller, conversation_id)).running.values()))

    async def follow(
        self, caller: Caller, conversation_id: str, after: int
    ) -> AsyncIterator[Entry]:
        """Every entry with an id above `after`, and then new ones without end."""
        conversation = await self.open(caller, conversation_id)
        return conversation.follow(bisect_right(conversation.entries, after, key=lambda e: e.id))

    async def delete(self, caller: Caller, conversation_id: str) -> None:
        conversation = await self.open(caller, conversation_id)
        await _cancel(list(conversation.running.values()))
        await conversation.delete()
        self._open.pop(conversation_id, None)

    async def open(
        self, caller: Caller, conversation_id: str, title_if_new: str | None = None
    ) -> Conversation:
        async with self._loading.setdefault(conversation_id, asyncio.Lock()):
            conversation = self._open.get(conversation_id)
            if conversation is None:
                if found := await self._database.run(stored.load, conversation_id):
                    conversation = self._remember(*found)
                elif title_if_new:
                    heading = Heading(conversation_id, caller.user, title_if_new)
                    conversation = self._remember(heading, [])
        if conversation is None or conversation.heading.owner != caller.user:
            raise NotFoundError("You have no such conversation. Start a new one.")
        return conversation

    async def close(self) -> None:
        await _cancel(list(self._tasks))
        await asyncio.gather(*(conversation.save() for conversation in self._open.values()))

    def _remember(self, heading: Heading, entries: list[Entry]) -> Conversation:
        conversation = self._open[heading.id] = Conversation(self._database, heading, entries)
        return conversation

    def _run(
        self,
        conversation: Conversation,
        turn: Turn,
        caller: Caller,
        cause: TurnStarted | ConfirmationAnswered,
    ) -> AsyncIterator[Entry]:
        position = len(conversation.entries)
        turn.emit(cause)
        turns = list(conversation.turns.values())
        task = asyncio.create_task(self._agent.advance(turn, caller, turns[: turns.index(turn)]))

        def finished(_: object) -> None:
            del self._tasks[task], conversation.running[turn.id]
            if task.cancelled():
                turn.end("stopped", "Stopped.")

        self._tasks[task] = caller.user
        conversation.running[turn.id] = task
        task.add_done_callback(finished)
        return _until_rest(conversation, turn, position)


async def _until_rest(
    conversation: Conversation, turn: Turn, position: int
) -> AsyncIterator[Entry]:
    async for entry in conversation.follow(position):
        if entry.turn_id != turn.id:
            continue
        if isinstance(entry.event, TurnPaused | TurnEnded):
            # Whoever has seen the end of a turn finds it again after a crash.
            await asyncio.shield(conversation.save())
            yield entry
            return
        yield entry


def _turn_awaiting(conversation: Conversation, confirmation_id: str) -> Turn | None:
    for turn in conversation.turns.values():
        if any(asked.confirmation_id == confirmation_id for asked in turn.open_confirmations):
            return turn
    return None


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(tasks)
