"""Queries on stored work. Hubs that share a database claim it with one conditional update."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Insert, Table, delete, tuple_, update
from sqlalchemy.dialects import postgresql, sqlite

from ops_assistant.store.tables import jobs

LEASE_SECONDS = 10
# Slack may deliver an event again for a day, so a finished job's key is kept for longer.
KEEP_SECONDS = 2 * 24 * 60 * 60

JobId = tuple[str, str]


@dataclass(frozen=True)
class Job:
    kind: str
    key: str
    body: str
    attempts: int = 0

    @property
    def id(self) -> JobId:
        return self.kind, self.key


def insert_new(db: Connection, table: Table) -> Insert:
    """An insert that leaves out rows whose key is taken."""
    if db.dialect.name == "sqlite":
        return sqlite.insert(table).on_conflict_do_nothing()
    return postgresql.insert(table).on_conflict_do_nothing()


def add(db: Connection, new: Sequence[Job], due_at: float = 0) -> None:
    """Store the jobs whose keys are new."""
    times = {"created_at": time.time(), "due_at": due_at}
    if new:
        db.execute(insert_new(db, jobs), [vars(job) | times for job in new])


def claim(db: Connection, kinds: Collection[str], held: Collection[JobId]) -> list[Job]:
    """Extend the lease on `held`, and take one on each job that is due, oldest first."""
    now = time.time()
    lease = update(jobs).values(due_at=now + LEASE_SECONDS)
    if held:
        db.execute(lease.where(_among(held), jobs.c.due_at < now + LEASE_SECONDS - 1))
    rows = db.execute(
        lease.where(jobs.c.due_at <= now, jobs.c.kind.in_(kinds))
        .values(attempts=jobs.c.attempts + 1)
        .returning(jobs.c.created_at, jobs.c.kind, jobs.c.key, jobs.c.body, jobs.c.attempts)
    )
    return [Job(*row[1:]) for row in sorted(rows)]


def revise(db: Connection, job_id: JobId, body: str) -> None:
    db.execute(update(jobs).where(_among([job_id])).values(body=body))


def release(db: Connection, held: Collection[JobId]) -> None:
    unfinished = update(jobs).where(_among(held), jobs.c.due_at.is_not(None))
    db.execute(unfinished.values(due_at=0, attempts=jobs.c.attempts - 1))


def finish(db: Connection, job_id: JobId) -> None:
    db.execute(update(jobs).where(_among([job_id])).values(due_at=None, body=None))
    old = jobs.c.created_at < time.time() - KEEP_SECONDS
    db.execute(delete(jobs).where(old, jobs.c.body.is_(None)))


def _among(ids: Collection[JobId]) -> ColumnElement[bool]:
    return tuple_(jobs.c.kind, jobs.c.key).in_(ids)
