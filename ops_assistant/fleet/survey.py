"""Asks many hosts at once, and stops waiting for those that are silent or slow."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Generic, TypeVar

import structlog

from ops_assistant.agent.tools import Question, Reply
from ops_assistant.fleet.calling import Failure, failed
from ops_assistant.fleet.hosts import Host

LULL_SECONDS = 1
PROBE_SECONDS = 2

Answer = TypeVar("Answer", bound=Reply | Question)

log = structlog.get_logger()


class Lull:
    """Deadlines count from the latest news, so that a busy hub does not blame its hosts."""

    def __init__(self) -> None:
        self.interrupt()

    def interrupt(self, *_: object) -> None:
        self._since = time.monotonic()

    async def lasting(self, seconds: float) -> None:
        while (left := self._since + seconds - time.monotonic()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(left)


class Survey(Generic[Answer]):
    def __init__(self, hosts: Sequence[Host], ask: Callable[[Host], Awaitable[Answer]]) -> None:
        self.hosts = hosts
        self._ask = ask
        self._answers: dict[Host, Answer | Failure] = {}
        self.lull = Lull()
        self._any_succeeded = asyncio.Event()
        self._slowest_seconds = 0.0
        self._complete = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def answers(self) -> dict[Host, Answer | Failure]:
        """Those so far, in the order of the hosts."""
        return {host: self._answers[host] for host in self.hosts if host in self._answers}

    @property
    def awaited(self) -> list[Host]:
        return [host for host in self.hosts if host not in self._answers]

    async def run(self, wait_seconds: float) -> dict[Host, Answer | Failure]:
        jobs = [
            *map(self._hear, self.hosts),
            self._drop_silent(wait_seconds),
            self._drop_slow(wait_seconds),
        ]
        self._tasks += map(asyncio.create_task, jobs)
        try:
            await self._complete.wait()
        finally:
            for task in self._tasks:
                task.cancel()  # Not awaited: telling a dead host to stop may hang too.
        return self.answers

    async def _hear(self, host: Host) -> None:
        started = time.monotonic()
        try:
            answer: Answer | Failure = await self._ask(host)
        except Exception:
            log.exception("asking a host failed", host=host.name)
            answer = failed(host.name, "failed", "The hub's log has the cause.")
        if not isinstance(answer, Failure):
            self._slowest_seconds = time.monotonic() - started
            self._any_succeeded.set()
        self.lull.interrupt()
        self._record(host, answer)

    async def _drop_silent(self, longest_wait: float) -> None:
        """The broken host is often the slow one, so one that shows life gets more time."""
        # While all are slow, the trouble is likelier the hub's, and probes would add to it.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._any_succeeded.wait(), longest_wait)
        await self.lull.lasting(LULL_SECONDS)
        probing = Lull()
        probes = {host: asyncio.create_task(host.show_life()) for host in self.awaited}
        self._tasks += probes.values()
        for probe in probes.values():
            probe.add_done_callback(probing.interrupt)
        await probing.lasting(PROBE_SECONDS)
        await self.lull.lasting(max(PROBE_SECONDS, min(2 * self._slowest_seconds, longest_wait)))
        for host, probe in probes.items():
            if not probe.done():
                text = f"{host.name} does not respond. It may be down, cut off or overloaded."
                self._record(host, failed(host.name, "timeout", text))

    async def _drop_slow(self, seconds: float) -> None:
        await self._any_succeeded.wait()
        await self.lull.lasting(seconds)
        for host in self.awaited:
            text = f"{host.name} was still working {seconds:g} s after the others. Ask it alone."
            self._record(host, failed(host.name, "timeout", text))

    def _record(self, host: Host, answer: Answer | Failure) -> None:
        self._answers.setdefault(host, answer)
        if len(self._answers) == len(self.hosts):
            self._complete.set()
