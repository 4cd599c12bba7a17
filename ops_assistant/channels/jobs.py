"""Work that a channel has acknowledged. It is stored first, and outlives a crash of the hub."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from hashlib import sha256
from typing import Generic, TypeVar

import structlog
from pydantic import BaseModel

from ops_assistant.store import jobs as stored
from ops_assistant.store.database import Database
from ops_assistant.store.errors import DatabaseError
from ops_assistant.store.jobs import Job, JobId

POLL_SECONDS = 1
MAX_ATTEMPTS = 5

Body = TypeVar("Body", bound=BaseModel)
Checkpoint = Callable[[], Awaitable[None]]
"""Stores the job's body as it is now, for the attempt that would follow a crash."""

log = structlog.get_logger()


def key_of(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]


class Jobs:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.handlers: dict[str, Callable[[Job], Awaitable[None]]] = {}
        self._tasks: dict[JobId, asyncio.Task[None]] = {}
        self._unstored: dict[JobId, Job] = {}
        self._storing = asyncio.Lock()
        self._woken = asyncio.Event()

    async def add(self, job: Job) -> None:
        """Return once `job` is stored. One with the key of an earlier job is dropped."""
        self._unstored[job.id] = job
        # Jobs that arrive during a write share the next one.
        async with self._storing:
            if job.id in self._unstored:
                batch = list(self._unstored.values())
                await self.database.run(stored.add, batch)
                for each in batch:
                    del self._unstored[each.id]
                self.wake()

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
            with suppress(DatabaseError):  # Then their leases run out.
                await self.database.run(stored.release, unfinished)

    async def _dispatch(self) -> None:
        while True:
            self._woken.clear()
            held = set(self._tasks)
            try:
                for job in await self.database.run(stored.claim, list(self.handlers), held):
                    if job.id not in held:
                        self._tasks[job.id] = asyncio.create_task(self._run(job))
            except DatabaseError as error:
                log.error("stored work cannot be claimed", problem=str(error))
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._woken.wait()

    async def _run(self, job: Job) -> None:
        try:
            if job.attempts <= MAX_ATTEMPTS:
                await self.handlers[job.kind](job)
            else:
                log.error("job given up", kind=job.kind, key=job.key)
            await self.database.run(stored.finish, job.id)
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
            await handle(
                body, lambda: jobs.database.run(stored.revise, job.id, body.model_dump_json())
            )

        jobs.handlers[kind] = run
        self._jobs = jobs
        self._kind = kind

    def job(self, key: object, body: Body) -> Job:
        return Job(self._kind, key_of(key), body.model_dump_json())

    async def add(self, key: object, body: Body) -> None:
        await self._jobs.add(self.job(key, body))
