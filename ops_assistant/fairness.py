"""Keeps one user from taking up what all share."""

import asyncio
import math
import time
from collections import Counter
from weakref import WeakValueDictionary

from ops_common.errors import UserError


class BusyError(UserError):
    """The user asks for more than their share. The same request may work later."""


class Shares:
    """A queue for each user: `async with shares.of(user)` admits `size` of theirs at a time."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._in_use: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    def of(self, user: str) -> asyncio.Semaphore:
        return self._in_use.setdefault(user, asyncio.Semaphore(self._size))


class Rate:
    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._counts: Counter[str] = Counter()
        self._minute_ends = 0.0

    def admit(self, user: str) -> None:
        if (now := time.monotonic()) >= self._minute_ends:
            self._counts.clear()
            self._minute_ends = now + 60
        self._counts[user] += 1
        if self._counts[user] > self._per_minute:
            raise BusyError(
                f"You sent over {self._per_minute:,} requests in a minute. "
                f"Wait {math.ceil(self._minute_ends - now)} s, or raise web.requests_per_minute."
            )
