import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import anyio


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off cancellation, and the signals with which a client or a terminal says goodbye."""
    received: list[int] = []
    deferred = [
        number
        for number in (signal.SIGTERM, signal.SIGHUP)
        if threading.current_thread() is threading.main_thread()
        and signal.getsignal(number) is signal.SIG_DFL
    ]
    for number in deferred:
        signal.signal(number, lambda number, _frame: received.append(number))
    try:
        with anyio.CancelScope(shield=True):
            yield
    finally:
        for number in deferred:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
