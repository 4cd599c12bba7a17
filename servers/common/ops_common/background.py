import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any


@asynccontextmanager
async def in_background(*jobs: Coroutine[Any, Any, object]) -> AsyncIterator[None]:
    """Run `jobs` until the block ends. One that fails ends the block, so it is noticed."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(job) for job in jobs]
        yield
        for task in tasks:
            task.cancel()
