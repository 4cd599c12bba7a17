"""Keeps one unreadable or hanging figure from costing the others, and records what was missed."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, ClassVar, Generic, Literal, TypeVar

from ops_common.results import Coverage, Gap

T = TypeVar("T")

PATIENCE_SECONDS = 1.0

Reason = Literal["denied", "missing", "timeout", "unreadable", "partial"]

_REASONS: dict[type[Exception], Reason] = {
    PermissionError: "denied",
    FileNotFoundError: "missing",
    ProcessLookupError: "missing",
    TimeoutError: "timeout",
}


class Survey:
    """What one tool call has read, and what it could not."""

    def __init__(self) -> None:
        self._read: dict[str, None] = {}
        self._gaps: dict[str, Gap] = {}

    @property
    def coverage(self) -> Coverage:
        return Coverage(read=list(self._read), gaps=list(self._gaps.values()))

    @contextmanager
    def reading(self, what: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.fail(what, error)
        except (ValueError, LookupError):
            self.miss(what, "unreadable", "The kernel's file is empty or in an unknown format.")
        else:
            self._read[what] = None

    def attempt(self, what: str, read: Callable[[], T]) -> T | None:
        with self.reading(what):
            return read()
        return None

    def fail(self, what: str, error: OSError) -> None:
        self.miss(what, _REASONS.get(type(error), "unreadable"), str(error))

    def miss(self, what: str, reason: Reason, detail: str) -> None:
        self._gaps.setdefault(what, Gap(what=what, reason=reason, detail=detail))


class RiskyCall(Generic[T]):
    """A system call that may never return, as on a dead network mount, in a thread of its own.

    Such a thread cannot be stopped. So a later call with the same key joins the one under way:
    a dead mount holds one thread, and only its first caller waits.
    """

    _under_way: ClassVar[dict[object, tuple[Future[Any], float]]] = {}

    def __init__(
        self, key: object, call: Callable[[], T], seconds: float = PATIENCE_SECONDS
    ) -> None:
        own: Future[T] = Future()
        self._future, self._deadline = self._under_way.setdefault(
            key, (own, time.monotonic() + seconds)
        )
        if self._future is own:
            threading.Thread(target=self._run, args=(key, call), daemon=True).start()

    def result(self) -> T:
        try:
            value: T = self._future.result(self._deadline - time.monotonic())
        except TimeoutError:
            raise TimeoutError("The kernel did not answer in time.") from None
        return value

    def _run(self, key: object, call: Callable[[], T]) -> None:
        try:
            value = call()
        except Exception as error:  # noqa: BLE001 - raised again by result()
            del self._under_way[key]
            self._future.set_exception(error)
        else:
            del self._under_way[key]
            self._future.set_result(value)
