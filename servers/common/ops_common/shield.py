"""Keeps the process alive while it does something that must not be left half done."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import anyio

from ops_common.errors import UserError

POLL_SECONDS = 0.05


class Shield:
    def __init__(self) -> None:
        self._open_blocks = 0
        self._handlers: dict[int, Any] = {}
        self._received: int | None = None
        self._closed = False

    @contextmanager
    def uninterrupted(self) -> Iterator[None]:
        """Put off cancellation, and the signals with which a client or a terminal says goodbye."""
        if self._received or self._closed:
            raise UserError("This server is stopping, so nothing was done. Ask again shortly.")
        self._enter()
        try:
            with anyio.CancelScope(shield=True):
                yield
        finally:
            self._leave()

    @contextmanager
    def lowered(self) -> Iterator[None]:
        """Within `uninterrupted`, for work that itself waits for this process to end."""
        self._leave()
        try:
            yield
        finally:
            self._enter()

    async def close(self) -> None:
        """Wait for the open blocks, and open no more."""
        self._closed = True
        while self._open_blocks:  # noqa: ASYNC110 - an event would be tied to one loop.
            await anyio.sleep(POLL_SECONDS)

    def _enter(self) -> None:
        self._open_blocks += 1
        if self._open_blocks == 1 and threading.current_thread() is threading.main_thread():
            self._handlers = {
                number: signal.signal(number, self._defer)
                for number in (signal.SIGTERM, signal.SIGHUP)
                if signal.getsignal(number) is not signal.SIG_IGN
            }

    def _leave(self) -> None:
        self._open_blocks -= 1
        if self._open_blocks:
            return
        while self._handlers:
            signal.signal(*self._handlers.popitem())
        if number := self._received:
            self._received = None
            signal.raise_signal(number)

    def _defer(self, number: int, _frame: object) -> None:
        self._received = number


# Signals belong to the whole process, so there is one.
shield = Shield()
