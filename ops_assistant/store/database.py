"""Opens the hub's database, brings it up to date and runs transactions on it."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError

from ops_assistant.store.errors import DatabaseError
from ops_assistant.store.peers import Peers
from ops_common.errors import UserError
from ops_common.personal_tokens import database_url
from ops_common.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")

_MIGRATION_LOCKS = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(0)"}


class Database:
    def __init__(self, settings: Settings) -> None:
        try:
            url = make_url(database_url(settings))
            match url.get_backend_name():
                case "sqlite":
                    self.engine, self.peers = _open_sqlite(url)
                case "postgresql":
                    self.engine, self.peers = _open_postgres(url)
                case other:
                    raise ArgumentError(f"{other} is not supported")
        except ArgumentError as error:
            raise UserError(
                f"database_url cannot be used: {error}. Write postgresql://USER:PASSWORD@HOST/NAME."
            ) from error
        try:
            self._migrate()
        except UserError:
            self.close()
            raise

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        try:
            with self.engine.begin() as db:
                yield db
        except IntegrityError:
            raise
        except DataError as error:
            raise UserError(f"The database cannot hold this value: {error.orig}.") from error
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
            # Two commands may start together; the second waits, then finds nothing to do.
            db.exec_driver_sql(_MIGRATION_LOCKS[self.engine.name])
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


def _open_sqlite(url: URL) -> tuple[Engine, Peers]:
    engine = create_engine(url, hide_parameters=True)
    event.listen(engine, "connect", _tune_sqlite)
    return engine, Peers()


def _open_postgres(url: URL) -> tuple[Engine, Peers]:
    try:
        from ops_assistant.store.postgres_peers import PostgresPeers
    except ImportError as error:
        raise UserError(
            "PostgreSQL needs a driver. Install this package's extra 'postgres'."
        ) from error
    engine = create_engine(
        url, hide_parameters=True, pool_pre_ping=True, connect_args={"connect_timeout": 5}
    )
    return engine, PostgresPeers(url.set(drivername="postgresql").render_as_string(False))


@contextmanager
def one_transaction(settings: Settings) -> Iterator[Connection]:
    """For a command that opens the database, uses it once and ends."""
    with closing(Database(settings)) as database, database.transaction() as db:
        yield db


def _tune_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.executescript(
        "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL;"
        "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
    )
