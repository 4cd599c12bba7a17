"""How hubs that share a database work together. On SQLite a hub is alone."""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

RECONNECTED = "reconnected"
"""A topic heard after each gap in which messages may have been missed and locks lost."""


class Peers:
    """A hub with no others: it gets every lock, and nobody hears what it tells."""

    def __init__(self) -> None:
        self._listeners: defaultdict[str, list[Callable[[str], object]]] = defaultdict(list)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        yield

    async def try_lock(self, name: str) -> bool:
        """Take a lock that no other hub holds. It ends with `unlock`, or with this hub."""
        return True

    async def unlock(self, name: str) -> None:
        return

    async def tell(self, topic: str, message: str) -> None:
        """Send a message of any length to the other hubs that are listening now."""

    def listen(self, topic: str, listener: Callable[[str], object]) -> None:
        self._listeners[topic].append(listener)
