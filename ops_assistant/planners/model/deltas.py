"""Streams a model's text into a turn. Each delta is a stored event, so they go in batches."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ops_assistant.agent.events import TextDelta
from ops_assistant.agent.turn import Turn

BATCH_SECONDS = 0.05


@contextmanager
def streaming_into(turn: Turn) -> Iterator[Callable[[str], None]]:
    """Gives a function that takes text. After a quiet spell, text goes out at once."""
    waiting: list[str] = []
    timer: asyncio.TimerHandle | None = None

    def flush() -> None:
        nonlocal timer
        timer = None
        if waiting:
            turn.emit(TextDelta(text="".join(waiting)))
            waiting.clear()
            timer = asyncio.get_running_loop().call_later(BATCH_SECONDS, flush)

    def write(text: str) -> None:
        waiting.append(text)
        if timer is None:
            flush()

    try:
        yield write
    finally:
        if timer:
            timer.cancel()
        if waiting:
            turn.emit(TextDelta(text="".join(waiting)))
