"""What every channel does: ask, answer a confirmation, stop, and follow along."""

import asyncio
import time
from bisect import bisect_right
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from weakref import WeakValueDictionary

import structlog

from ops_assistant.agent.events import ConfirmationAnswered, TurnEnded, TurnPaused, TurnStarted
from ops_assistant.agent.loop import Agent
from ops_assistant.agent.turn import Turn, new_id
from ops_assistant.conversations.conversation import CHANGED, ConflictError, Conversation
from ops_assistant.conversations.scribe import Scribe
from ops_assistant.fairness import BusyError, Shares
from ops_assistant.store import conversations as stored
from ops_assistant.store.conversations import Entry, Heading
from ops_assistant.store.database import Database
from ops_assistant.store.errors import DatabaseError
from ops_assistant.store.peers import RECONNECTED
from ops_common.access import AccessDeniedError
from ops_common.background import in_background
from ops_common.errors import UserError
from ops_common.identity import VIA_TOKEN, Caller
from ops_common.text import clip, one_line

MAX_MESSAGE_CHARACTERS = 8_000
RUNNING_TURNS_PER_USER = 20
MAX_OPEN_TURNS_PER_USER = 250
MAX_UNSTORED_CONVERSATIONS = 1_000
SAVE_WAIT_SECONDS = 1
TITLE_CHARACTERS = 80
STOP = "conversation-stop"
ORPHAN_CHECK_SECONDS = 3

log = structlog.get_logger()


class NotFoundError(UserError):
    pass


class Conversations:
    """A turn runs to its end whether or not anyone reads the entries that these methods return."""

    def __init__(self, agent: Agent, database: Database) -> None:
        self._agent = agent
        self._database = database
        self._scribe = Scribe(database)
        self._shares = Shares(RUNNING_TURNS_PER_USER)
        self._starting = asyncio.Lock()
        # A conversation stays in memory while a turn, a reader or an unfinished write holds it.
        self._open: WeakValueDictionary[str, Conversation] = WeakValueDictionary()
        self._tasks: dict[asyncio.Task[None], str] = {}
        self._stale: set[str] = set()
        self._went_stale = asyncio.Event()
        database.peers.listen(CHANGED, self._mark_stale)
        database.peers.listen(RECONNECTED, lambda _: self._mark_stale(*self._open))
        database.peers.listen(STOP, self._cancel_turns)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with in_background(self._keep_fresh()):
                yield
        finally:
            if tasks := [task for task in self._tasks if task.cancel()]:
                await asyncio.wait(tasks)
            await asyncio.gather(*(conversation.save() for conversation in self._open.values()))

    async def ask(
        self, caller: Caller, text: str, conversation_id: str | None = None, *, create: bool = False
    ) -> AsyncIterator[Entry]:
        """Start a turn, and return its entries up to its end or its pause.

        With `create`, an unknown id starts a conversation, for a channel that derives its own ids.
        """
        if not 0 < len(text := text.strip()) <= MAX_MESSAGE_CHARACTERS:
            raise UserError(f"Send a message of 1 to {MAX_MESSAGE_CHARACTERS:,} characters.")
        title = clip(one_line(text), TITLE_CHARACTERS)
        if conversation_id is None:
            conversation = self._remember(Heading(new_id(), caller.user, title))
            conversation.is_new = True
        else:
            conversation = await self.open(caller, conversation_id, title if create else None)
        async with conversation.writing():
            if list(self._tasks.values()).count(caller.user) >= MAX_OPEN_TURNS_PER_USER:
                raise BusyError("Too many of your questions are open. Wait for one, or stop one.")
            started = TurnStarted(user=caller.user, text=text, via=caller.via)
            return self._run(conversation, conversation.new_turn(), caller, started)

    async def answer(
        self, caller: Caller, conversation_id: str, answer: ConfirmationAnswered
    ) -> AsyncIterator[Entry]:
        """Pass on a person's answer to a confirmation, and return the entries that follow."""
        conversation = await self.open(caller, conversation_id)
        while True:
            async with conversation.writing():
                turn = _turn_awaiting(conversation, answer.confirmation_id)
                # A model in an IDE can hold a token, and must not answer what a person was asked.
                if caller.via == VIA_TOKEN and turn.of(TurnStarted)[0].via != VIA_TOKEN:
                    raise AccessDeniedError(
                        "A token answers only what was asked with a token. Answer in the page."
                    )
                if (task := conversation.running.get(turn.id)) is None:
                    return self._run(conversation, turn, caller, answer)
            await asyncio.wait([task])  # The turn's other calls finish first.

    async def stop(self, caller: Caller, conversation_id: str) -> None:
        await self.open(caller, conversation_id)
        await self._database.peers.tell(STOP, conversation_id)
        if tasks := self._cancel_turns(conversation_id):
            await asyncio.wait(tasks)

    async def follow(
        self, caller: Caller, conversation_id: str, after: int
    ) -> AsyncIterator[Entry]:
        """Every entry with an id above `after`, and then new ones without end."""
        conversation = await self.open(caller, conversation_id)
        return conversation.follow(bisect_right(conversation.entries, after, key=lambda e: e.id))

    async def delete(self, caller: Caller, conversation_id: str) -> None:
        await self.stop(caller, conversation_id)
        await (await self.open(caller, conversation_id)).delete()

    async def open(
        self, caller: Caller, conversation_id: str, title_if_new: str | None = None
    ) -> Conversation:
        conversation = self._in_memory(conversation_id)
        if conversation is None:
            heading = await self._database.peek(stored.heading, conversation_id)
            if heading is None and title_if_new:
                heading = Heading(conversation_id, caller.user, title_if_new)
            conversation = self._remember(heading) if heading else None
        if conversation and conversation.heading.owner == caller.user:
            await conversation.refresh()
            if not conversation.deleted:
                return conversation
        raise NotFoundError("You have no such conversation. Start a new one.")

    def _in_memory(self, conversation_id: str) -> Conversation | None:
        conversation = self._open.get(conversation_id)
        return None if conversation is None or conversation.deleted else conversation

    def _remember(self, heading: Heading) -> Conversation:
        conversation = self._in_memory(heading.id) or Conversation(
            self._database, self._scribe, heading
        )
        self._open[heading.id] = conversation
        return conversation

    def _cancel_turns(self, conversation_id: str) -> list[asyncio.Task[None]]:
        conversation = self._in_memory(conversation_id)
        return (
            [task for task in conversation.running.values() if task.cancel()]
            if conversation
            else []
        )

    def _mark_stale(self, *conversation_ids: str) -> None:
        self._stale.update(conversation_ids)
        self._went_stale.set()

    async def _keep_fresh(self) -> None:
        """Shows readers here what other hubs add, and notices a hub that died in mid-turn."""
        checked = time.monotonic()
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(ORPHAN_CHECK_SECONDS):
                    await self._went_stale.wait()
            self._went_stale.clear()
            stale, self._stale = self._stale, set()
            if time.monotonic() - checked >= ORPHAN_CHECK_SECONDS:
                checked = time.monotonic()
                stale |= {key for key, each in self._open.items() if each.unfinished_turns}
                self._limit_unstored()
            with suppress(DatabaseError):  # RECONNECTED marks everything stale again.
                await asyncio.gather(
                    *(each.refresh() for each in map(self._in_memory, stale) if each)
                )

    def _limit_unstored(self) -> None:
        """While nothing can be stored, the oldest conversations give way before memory does."""
        unstored = [each for each in self._open.values() if not (each.is_stored or each.running)]
        unstored.sort(key=lambda each: each.entries[-1].id)
        for conversation in unstored[:-MAX_UNSTORED_CONVERSATIONS] if self._scribe.problem else ():
            log.error("conversation lost, never stored", conversation=conversation.heading.id)
            conversation.forget()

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
        # A confirmation expires, so an answer to one does not queue.
        share = self._shares.of(caller.user) if isinstance(cause, TurnStarted) else nullcontext()

        async def advance() -> None:
            async with share:
                # One start for each pass of the event loop, so that a burst holds up no stream.
                async with self._starting:
                    await asyncio.sleep(0)
                if self._scribe.problem:
                    turn.notice(f"This conversation is not stored yet. {self._scribe.problem}")
                await self._agent.advance(turn, caller, turns[: turns.index(turn)])

        task = asyncio.create_task(advance())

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
        is_last = isinstance(entry.event, TurnPaused | TurnEnded)
        if is_last or isinstance(entry.event, TurnStarted):
            # Whoever has seen these finds them again: on another hub, or after a crash.
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.shield(conversation.save()), SAVE_WAIT_SECONDS)
        yield entry
        if is_last:
            return


def _turn_awaiting(conversation: Conversation, confirmation_id: str) -> Turn:
    for turn in conversation.turns.values():
        if any(asked.confirmation_id == confirmation_id for asked in turn.open_confirmations):
            return turn
    raise ConflictError("This confirmation is no longer open. Ask again if you still want it.")
