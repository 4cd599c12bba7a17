"""Work that a channel has acknowledged. It is stored first, and outlives a crash of the hub."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from hashlib import sha256
from typing import Concatenate, Generic, ParamSpec, TypeVar

import structlog
from pydantic import BaseModel
from sqlalchemy import Connection

from ops_assistant.store import jobs as stored
from ops_assistant.store.database import Database
from ops_assistant.store.errors import DatabaseError
from ops_assistant.store.jobs import Job, JobId

POLL_SECONDS = 1
LULL_SECONDS, MAX_LULLS = 0.01, 20
MAX_ATTEMPTS = 5

P = ParamSpec("P")
Body = TypeVar("Body", bound=BaseModel)
Checkpoint = Callable[[], Awaitable[object]]
"""Stores the job's body as it is now, for the attempt that would follow a crash."""

log = structlog.get_logger()


def key_of(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.handlers: dict[str, Callable[[Job], Awaitable[None]]] = {}
        self._tasks: dict[JobId, asyncio.Task[None]] = {}
        self._arrived: dict[JobId, Job] = {}
        self._never_stored: deque[JobId] = deque(maxlen=1000)
        self._storing = asyncio.Lock()
        self._woken = asyncio.Event()

    async def add(self, job: Job) -> None:
        """Return once `job` is stored. One with the key of an earlier job is dropped."""
        if job.id in self._never_stored:
            return
        self._arrived[job.id] = job
        # Jobs that arrive during a write share the next one.
        async with self._storing:
            if job.id in self._arrived:
                batch = list(self._arrived.values())
                await self._store(batch)
                for each in batch:
                    del self._arrived[each.id]

    def wake(self) -> None:
        self._woken.set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        dispatcher = asyncio.create_task(self._dispatch())
        try:
            yield
        finally:
            unfinished = list(self._tasks)
            tasks = [dispatcher, *self._tasks.values()]
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            await self.try_to(stored.release, unfinished)

    async def try_to(
        self, write: Callable[Concatenate[Connection, P], None], *args: P.args, **kwargs: P.kwargs
    ) -> bool:
        try:
            await self._database.run(write, *args, **kwargs)
        except DatabaseError as error:
            log.error("work not stored", problem=str(error))
            return False
        return True

    async def _store(self, batch: list[Job]) -> None:
        if await self.try_to(stored.add, batch):
            self.wake()
        else:  # A full disk is just when people need answers.
            self._never_stored.extend(job.id for job in batch)
            self._start(batch)

    def _start(self, batch: list[Job]) -> None:
        for job in batch:
            if job.id not in self._tasks:
                self._tasks[job.id] = asyncio.create_task(self._run(job))

    async def _dispatch(self) -> None:
        while True:
            await self._lull()
            held = set(self._tasks)
            try:
                self._start(await self._database.run(stored.claim, list(self.handlers), held))
            except DatabaseError as error:
                log.error("stored work cannot be claimed", problem=str(error))
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._woken.wait()

    async def _lull(self) -> None:
        """Let a burst be acknowledged before its work competes for the processor."""
        for _ in range(MAX_LULLS):
            self._woken.clear()
            await asyncio.sleep(LULL_SECONDS)
            if not (self._woken.is_set() or self._arrived):
                return

    async def _run(self, job: Job) -> None:
        try:
            if job.attempts <= MAX_ATTEMPTS:
                await self.handlers[job.kind](job)
            else:
                log.error("job given up", kind=job.kind, key=job.key)
            # Until this is stored, the job is held, or it would run again.
            while not await self.try_to(stored.finish, job.id):  # noqa: ASYNC110
                await asyncio.sleep(POLL_SECONDS)
        except Exception:
            log.exception("job failed, and will run again", kind=job.kind, key=job.key)
        finally:
            del self._tasks[job.id]


class Queue(Generic[Body]):
    """The jobs of one kind."""

    def __init__(
        self,
        jobs: Jobs,
        kind: str,
        model: type[Body],
        handle: Callable[[Body, Checkpoint], Awaitable[None]],
    ) -> None:
        async def run(job: Job) -> None:
            body = model.model_validate_json(job.body)
            await handle(body, lambda: jobs.try_to(stored.revise, job.id, body.model_dump_json()))

        jobs.handlers[kind] = run
        self._jobs = jobs
        self._kind = kind

    def job(self, key: object, body: Body) -> Job:
        return Job(self._kind, key_of(key), body.model_dump_json())

    async def add(self, key: object, body: Body) -> None:
        await self._jobs.add(self.job(key, body))
