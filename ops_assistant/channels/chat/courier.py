"""Gets messages to a platform: within its rate limits, and through its outages."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from typing import TypeVar

import structlog
from pydantic import BaseModel, Field

from ops_assistant.channels.chat import markup
from ops_assistant.channels.chat.platform import (
    Button,
    Clicked,
    Place,
    Platform,
    RefusedError,
    Said,
    UnavailableError,
)
from ops_assistant.jobs import Checkpoint

PATIENCE_SECONDS = 60 * 60
MAX_PAUSE_SECONDS = 30
MAX_PARTS = 20
CUT_NOTE = "… The rest is too long for chat. The web page has all of it."

T = TypeVar("T")

log = structlog.get_logger()


class RateLimit:
    def __init__(self, calls: int, seconds: float) -> None:
        self._ended = deque([-seconds] * calls, maxlen=calls)
        self._seconds = seconds
        self._paused_until = 0.0
        self._queue = asyncio.Lock()

    @property
    def has_room(self) -> bool:
        """Whether a call that can be dropped may go. Half the allowance is kept for the others."""
        return not self._queue.locked() and self._delay(len(self._ended) // 2) <= 0

    async def run(self, call: Callable[[], Awaitable[T]]) -> T:
        async with self._queue:
            await asyncio.sleep(self._delay(0))
            try:
                return await call()
            except UnavailableError as error:
                self._paused_until = time.monotonic() + (error.retry_after or 0)
                raise
            finally:
                self.count()

    def count(self) -> None:
        self._ended.append(time.monotonic())

    def _delay(self, index: int) -> float:
        return max(self._ended[index] + self._seconds, self._paused_until) - time.monotonic()


class Courier:
    def __init__(self, platform: Platform) -> None:
        self.platform = platform
        # Slack's limits, which are the strictest.
        self.posts: dict[str, RateLimit] = defaultdict(lambda: RateLimit(1, seconds=1))
        self.updates = RateLimit(50, seconds=60)

    def parts(self, markdown: str) -> list[str]:
        dialect = self.platform.dialect
        parts = markup.split(markup.render(markdown, dialect), dialect.max_bytes)
        return parts if len(parts) <= MAX_PARTS else [*parts[: MAX_PARTS - 1], CUT_NOTE]

    async def place_to_reply(self, incoming: Said | Clicked) -> Place:
        if incoming.message_id is None:
            return incoming.place
        try:
            return await self.insist(
                partial(self.platform.thread_of, incoming.place, incoming.message_id)
            )
        except RefusedError:
            return await self.direct_place(incoming.person)

    async def direct_place(self, person: str) -> Place:
        return Place(channel=await self.insist(partial(self.platform.direct_channel, person)))

    async def whisper(self, place: Place, person: str, markdown: str) -> None:
        for text in self.parts(markdown):
            try:
                await self.insist(partial(self.platform.whisper, place, person, text))
            except RefusedError:
                direct = await self.direct_place(person)
                post = partial(self.platform.post, direct, text, ())
                await self.insist(post, self.posts[direct.channel])

    async def redraw(self, place: Place, message_id: str, markdown: str) -> None:
        """Replace a message that has buttons, which are under the last part of its text."""
        text = self.parts(markdown)[-1]
        try:
            update = partial(self.platform.update, place, message_id, text, ())
            await self.insist(update, self.updates)
        except RefusedError as error:  # What follows the click must still be said.
            log.warning("card not redrawn", problem=str(error))

    async def insist(self, call: Callable[[], Awaitable[T]], limit: RateLimit | None = None) -> T:
        deadline = time.monotonic() + PATIENCE_SECONDS
        pause = 1
        while True:
            try:
                return await (limit.run(call) if limit else call())
            except UnavailableError as error:
                if time.monotonic() > deadline:
                    raise
                log.warning("chat is unavailable", platform=self.platform.name, problem=str(error))
                await asyncio.sleep(error.retry_after or pause)
                pause = min(2 * pause, MAX_PAUSE_SECONDS)


class Sent(BaseModel):
    """Where a reply stands, so that another hub can go on with it."""

    place: Place
    message_ids: list[str] = Field(default_factory=list)
    asker: str | None = None
    """Who gets the reply as a direct message, if the bot may not post in `place`."""

    @property
    def thread(self) -> Place:
        return Place(channel=self.place.channel, thread=self.place.thread or self.message_ids[0])


class LiveMessage:
    """A message that can be rewritten. Long text goes on in more messages."""

    def __init__(self, courier: Courier, sent: Sent, save: Checkpoint | None = None) -> None:
        self.sent = sent
        self.heading = ""
        self._courier = courier
        self._save = save

    async def show(self, markdown: str, buttons: Sequence[Button] = ()) -> None:
        parts, sent = self._courier.parts(f"{self.heading}\n\n{markdown}"), self.sent
        try:
            await self._write_all(parts, buttons)
        except RefusedError as error:
            if sent.asker is None:
                raise
            log.warning("answering by direct message", problem=str(error))
            sent.place, sent.message_ids = await self._courier.direct_place(sent.asker), []
            await self._write_all(parts, buttons)

    async def show_progress(self, markdown: str) -> bool:
        """Like `show`, but it waits for no rate limit and no outage. Says whether it was shown."""
        limit, updates = self._limit(0), self._courier.updates
        if limit.has_room and updates.has_room:
            if limit is not updates:  # A progress message needs an update to become the answer.
                updates.count()
            text = self._courier.parts(f"{self.heading}\n\n{markdown}")[0]
            with suppress(UnavailableError, RefusedError):
                await limit.run(partial(self._write, 0, text, ()))
                return True
        return False

    def _limit(self, index: int) -> RateLimit:
        if index < len(self.sent.message_ids):
            return self._courier.updates
        return self._courier.posts[self.sent.place.channel]

    async def _write_all(self, parts: Sequence[str], buttons: Sequence[Button]) -> None:
        for index, (text, _) in enumerate(zip_longest(parts, self.sent.message_ids[:])):
            write = partial(
                self._write, index, text or "…", buttons if index == len(parts) - 1 else ()
            )
            await self._courier.insist(write, self._limit(index))

    async def _write(self, index: int, text: str, buttons: Sequence[Button]) -> None:
        platform, sent = self._courier.platform, self.sent
        if index < len(sent.message_ids):
            await platform.update(sent.place, sent.message_ids[index], text, buttons)
            return
        sent.message_ids.append(await platform.post(sent.place, text, buttons))
        if self._save:
            await self._save()
