"""Keeps one unreadable or hanging figure from costing the others, and records what was missed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from ops_common.results import GapReason, Ledger

T = TypeVar("T")

_REASONS: dict[type[Exception], GapReason] = {
    PermissionError: "denied",
    FileNotFoundError: "missing",
    ProcessLookupError: "missing",
    TimeoutError: "timeout",
}


class Survey(Ledger):
    """What one tool call has read, and what it could not."""

    @contextmanager
    def reading(self, what: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.fail(what, error)
        except (ValueError, LookupError):
            self.miss(what, "unreadable", "The kernel's file is empty or in an unknown format.")
        else:
            self.include([what])

    def attempt(self, what: str, read: Callable[[], T]) -> T | None:
        with self.reading(what):
            return read()
        return None

    def fail(self, what: str, error: OSError) -> None:
        self.miss(what, _REASONS.get(type(error), "unreadable"), str(error))
