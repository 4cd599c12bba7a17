"""Opens the hub's database, brings it up to date and runs transactions on it."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, create_engine, event
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from ops_common.errors import UserError
from ops_common.personal_tokens import database_url
from ops_common.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")


class DatabaseError(UserError):
    pass


class Database:
    def __init__(self, settings: Settings) -> None:
        try:
            self.engine = create_engine(database_url(settings), hide_parameters=True)
        except (ArgumentError, ImportError) as error:
            raise UserError(f"database_url cannot be used: {error}.") from error
        if self.engine.name == "sqlite":
            event.listen(self.engine, "connect", _tune_sqlite)
        self._migrate()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        try:
            with self.engine.begin() as db:
                yield db
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise DatabaseError(f"The database {self.engine.url} failed: {error.orig}.") from error

    async def run(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `query` as one transaction in a thread, where cancelling cannot cut it in half."""

        def transact() -> T:
            with self.transaction() as db:
                return query(db, *args, **kwargs)

        return await asyncio.to_thread(transact)

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        with self.transaction() as db:
            if self.engine.name == "sqlite":
                # Two commands may start together; the second waits, then finds nothing to do.
                db.exec_driver_sql("BEGIN IMMEDIATE")
            config = Config(attributes={"connection": db})
            migrations = str(Path(__file__).with_name("migrations"))
            config.set_main_option("script_location", migrations.replace("%", "%%"))
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise UserError(
                    f"The database {self.engine.url} comes from a newer release ({error}). "
                    "Upgrade ops-assistant."
                ) from error


def _tune_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.executescript(
        "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL;"
        "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
    )
