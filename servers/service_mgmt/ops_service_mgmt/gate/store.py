"""Keeps operations. A change of state and its audit entry are written together or not at all."""

import fcntl
import sqlite3
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

import anyio.to_thread

from ops_common.errors import UserError
from ops_service_mgmt.gate import audit
from ops_service_mgmt.gate.database import Database
from ops_service_mgmt.gate.operation import NEXT_STATES, UNDER_WAY, Actor, Operation, State

P = ParamSpec("P")
T = TypeVar("T")

# Hosts may share a state folder, as they do a home folder.
_ON_HOST = "json_extract(record, '$.host') = ?"
_DISTURBS = "? IN (SELECT json_extract(value, '$.unit') FROM json_each(record, '$.targets'))"


class OvertakenError(UserError):
    """Another answer or another process moved the operation first."""

    def __init__(self, operation: Operation) -> None:
        super().__init__(f"Operation {operation.id} has already been answered. See get_operation.")


class UnderWayError(UserError):
    def __init__(self, other: Operation) -> None:
        super().__init__(
            f"{other.requester.user}'s {other.action} of {other.subject} is under way "
            f"(operation {other.id}). Wait for its end."
        )


def _in_thread(function: Callable[P, T]) -> Callable[P, Awaitable[T]]:
    @wraps(function)
    async def run(*arguments: P.args, **options: P.kwargs) -> T:
        return await anyio.to_thread.run_sync(partial(function, *arguments, **options))

    return run


class Store:
    def __init__(self, database: Database, host: str) -> None:
        self.database = database
        self._host = host

    @_in_thread
    def add(self, operation: Operation) -> None:
        with audit.recording(self.database, event_of(operation, operation.requester)) as db:
            self._require_idle(db, operation)
            db.execute(
                "INSERT INTO operations (id, state, record) VALUES (?, ?, ?)",
                (operation.id, operation.state, operation.model_dump_json()),
            )

    @_in_thread
    def move(
        self, old: Operation, state: State, message: str, by: Actor | None = None, **changes: Any
    ) -> Operation:
        """Of all who try to move an operation out of one state, exactly one succeeds."""
        assert state in NEXT_STATES[old.state], f"{old.state} cannot become {state}"
        if state not in NEXT_STATES:
            changes["finished_at"] = datetime.now(UTC)
        new = old.model_copy(update={"state": state, "message": message, **changes})
        acted_at = new.acted_at and new.acted_at.timestamp()
        with audit.recording(self.database, event_of(new, by)) as db:
            moved = db.execute(
                "UPDATE operations SET state = ?, acted_at = ?, record = ? "
                "WHERE id = ? AND state = ?",
                (state, acted_at, new.model_dump_json(), old.id, old.state),
            )
            if not moved.rowcount:
                raise OvertakenError(old)
            if state == "approved":
                self._require_idle(db, new)
        return new

    @_in_thread
    def note(self, event: audit.Event) -> None:
        with audit.recording(self.database, event):
            pass

    async def get(self, operation_id: str) -> Operation | None:
        return next(iter(await self._find("id = ?", operation_id)), None)

    async def in_states(self, states: Sequence[State]) -> list[Operation]:
        return await self._find(_state_in(states), *states)

    async def acted_since(self, unit: str, moment: datetime) -> list[Operation]:
        return await self._find(f"acted_at > ? AND {_DISTURBS}", moment.timestamp(), unit)

    @_in_thread
    def times_acted_on(self, unit: str) -> int:
        query = f"SELECT count(*) FROM operations WHERE acted_at AND {_DISTURBS} AND {_ON_HOST}"
        with self.database.reading() as db:
            return int(db.execute(query, (unit, self._host)).fetchone()[0])

    async def newest_first(
        self, before: str, states: Sequence[State]
    ) -> AsyncGenerator[Operation, None]:
        """Older than the one whose id is `before`, and in one of `states`; either may be empty."""
        state_matches = _state_in(states) if states else "TRUE"
        older = "number < coalesce((SELECT number FROM operations WHERE id = ?), 1e18)"
        while batch := await self._find(f"{state_matches} AND {older}", *states, before, limit=101):
            for operation in batch:
                yield operation
            before = batch[-1].id

    @contextmanager
    def holding(self, operation: Operation) -> Iterator[None]:
        """Marks this process as the one that works on `operation`.

        The kernel drops the lock when a process dies, which is how others know to take over.
        """
        path = self.database.shared_file(f"operation-{operation.id}.lock")
        try:
            file = path.open()
        except FileNotFoundError:
            raise OvertakenError(operation) from None
        with file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise OvertakenError(operation) from None
            try:
                yield
            finally:
                with suppress(OSError):
                    path.unlink()

    @_in_thread
    def _find(self, condition: str, *values: object, limit: int = -1) -> list[Operation]:
        if not self.database.exists():
            return []
        with self.database.reading() as db:
            return self._select(db, condition, values, limit)

    def _select(
        self, db: sqlite3.Connection, condition: str, values: Sequence[object], limit: int = -1
    ) -> list[Operation]:
        query = (
            f"SELECT record FROM operations WHERE {condition} AND {_ON_HOST} "
            "ORDER BY number DESC LIMIT ?"
        )
        rows = db.execute(query, (*values, self._host, limit))
        return [Operation.model_validate_json(record) for (record,) in rows]

    def _require_idle(self, db: sqlite3.Connection, operation: Operation) -> None:
        units = {target.unit for target in operation.targets}
        for other in self._select(db, _state_in(UNDER_WAY), UNDER_WAY):
            if other.id != operation.id and any(target.unit in units for target in other.targets):
                raise UnderWayError(other)


def event_of(operation: Operation, actor: Actor | None) -> audit.Event:
    return audit.Event(
        event=operation.state,
        operation_id=operation.id,
        host=operation.host,
        service=operation.service,
        action=operation.action,
        requester=operation.requester.user,
        reason=operation.reason,
        message=operation.message,
        summary=operation.summary if actor else None,
        old_pid=operation.old_pid,
        new_pid=operation.new_pid,
    ).by(actor)


def _state_in(states: Sequence[State]) -> str:
    return f"state IN ({', '.join('?' * len(states))})"
