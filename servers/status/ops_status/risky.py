import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, ClassVar, Generic, TypeVar

T = TypeVar("T")

PATIENCE_SECONDS = 1.0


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
