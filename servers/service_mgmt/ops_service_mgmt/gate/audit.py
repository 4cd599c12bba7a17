"""The audit record: each entry's hash covers the entry and the hash before it."""

import math
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

import structlog
from pydantic import Field, ValidationError

from ops_common.errors import UserError
from ops_common.results import Model
from ops_common.units import short_name
from ops_service_mgmt.gate.database import Database
from ops_service_mgmt.gate.operation import Actor, State
from ops_service_mgmt.managers.base import Action

# Read in batches, so that a slow reader never holds up a restart.
BATCH = 500

log = structlog.get_logger()


class Event(Model):
    time: datetime = Field(default_factory=lambda: datetime.now(UTC))
    event: State
    """The state that an operation entered, or `denied` for any refused request or answer."""
    operation_id: str | None = None
    host: str
    service: str
    action: Action
    requester: str
    reason: str
    user: str | None = None
    """Who took this step. None for the server's own steps."""
    accounts: tuple[str, ...] = ()
    via: str | None = None
    client: str | None = None
    message: str
    summary: str | None = None
    """What the person was shown."""
    old_pid: int | None = None
    new_pid: int | None = None

    def by(self, actor: Actor | None) -> "Event":
        if actor is None:
            return self
        who = {"user": actor.user, "accounts": actor.accounts}
        return self.model_copy(update=who | {"via": actor.caller.via, "client": actor.client})


class Entry(Event):
    number: int
    hash: str


class Filter(Model):
    """An empty field lets everything through."""

    host: str = ""
    service: str = ""
    user: str = ""
    event: str = ""
    operation_id: str = ""
    window: tuple[float, float] = (-math.inf, math.inf)
    """In seconds since 1970."""

    def admits(self, entry: Entry) -> bool:
        return (
            self.host in ("", entry.host)
            and short_name(self.service) in ("", entry.service)
            and self.user in ("", entry.user, entry.requester, *entry.accounts)
            and self.event in ("", entry.event)
            and self.operation_id in ("", entry.operation_id)
            and self.window[0] <= entry.time.timestamp() <= self.window[1]
        )


@contextmanager
def recording(database: Database, event: Event) -> Iterator[sqlite3.Connection]:
    """What the block writes and the entry for `event` reach the disk together, or not at all."""
    with database.writing() as db:
        yield db
        number, digest = append(db, event)
    log.info(event.message, step=event.event, user=event.user, audit=number, hash=digest)


def append(db: sqlite3.Connection, event: Event) -> tuple[int, str]:
    # The head is kept apart from the entries, so that removing the last ones shows too.
    last_number, last_hash = _head(db)
    number, text = last_number + 1, event.model_dump_json()
    digest = _hash(last_hash, number, text.encode())
    db.execute("INSERT INTO audit VALUES (?, ?, ?)", (number, text, digest))
    db.execute("UPDATE audit_head SET number = ?, hash = ?", (number, digest))
    return number, digest


def entries(
    database: Database, wanted: Filter, *, newest_first: bool = False, after: int | None = None
) -> Iterator[Entry]:
    for number, text, digest in _rows(database, newest_first, after):
        try:
            entry = Entry(**dict(Event.model_validate_json(text)), number=number, hash=digest)
        except ValidationError:
            raise UserError(
                f"Audit entry {number} is damaged. Run: ops-assistant audit verify"
            ) from None
        if wanted.admits(entry):
            yield entry


def verify(database: Database, known_hash: str | None = None) -> tuple[int, str]:
    """The number of entries and the last hash. Raises at the first break in the chain."""
    with database.reading() as db:
        head_number, head_hash = _head(db)
    count, previous = 0, ""
    for number, text, digest in _rows(database, newest_first=False, after=None):
        count += 1
        if number != count:
            raise UserError(f"Audit entry {count} was removed.")
        if digest != _hash(previous, number, text):
            raise UserError(f"Audit entry {number} was edited.")
        previous = digest
        if digest == known_hash:
            known_hash = None
        if number == head_number and digest != head_hash:
            raise UserError(f"The record was rewritten: its head does not match entry {number}.")
    if count < head_number:
        raise UserError(f"Audit entry {count + 1} and all after it were removed.")
    if known_hash:
        raise UserError(f"No entry has the hash {known_hash}: the record was rewritten or cut.")
    return count, previous


def _hash(previous: str, number: int, text: bytes) -> str:
    return sha256(f"{previous}\n{number}\n".encode() + text).hexdigest()


def _head(db: sqlite3.Connection) -> tuple[int, str]:
    head: tuple[int, str] | None = db.execute("SELECT number, hash FROM audit_head").fetchone()
    if head is None:
        raise UserError("The audit record's head was removed. Restore the file from a backup.")
    return head


def _rows(database: Database, newest_first: bool, after: int | None) -> Iterator[Any]:
    beyond, order = ("<", "DESC") if newest_first else (">", "ASC")
    query = (
        "SELECT number, CAST(entry AS BLOB), hash FROM audit "
        f"WHERE number {beyond} ? ORDER BY number {order} LIMIT {BATCH}"
    )
    if not database.exists():
        return
    last = after or (math.inf if newest_first else -math.inf)
    while True:
        with database.reading() as db:
            rows = db.execute(query, (last,)).fetchall()
        yield from rows
        if len(rows) < BATCH:
            return
        last = rows[-1][0]
