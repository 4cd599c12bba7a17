"""Deletes what has expired, when the hub starts and every hour."""

import asyncio
import time

import structlog
from sqlalchemy import Connection, delete

from ops_assistant.store.database import Database
from ops_assistant.store.errors import DatabaseError
from ops_assistant.store.tables import conversations, host_invitations, sessions, sign_in_links

PERIOD_SECONDS = 60 * 60
DAY_SECONDS = 24 * 60 * 60

log = structlog.get_logger()


async def keep_pruning(database: Database, keep_days: float | None) -> None:
    while True:
        try:
            await database.run(prune, keep_days, time.time())
        except DatabaseError as error:
            log.error("nothing pruned", problem=str(error))
        await asyncio.sleep(PERIOD_SECONDS)


def prune(db: Connection, keep_days: float | None, now: float) -> None:
    for table in (sessions, sign_in_links, host_invitations):
        db.execute(delete(table).where(table.c.expires_at < now))
    if keep_days is not None:
        too_old = conversations.c.updated_at < now - keep_days * DAY_SECONDS
        db.execute(delete(conversations).where(too_old))
