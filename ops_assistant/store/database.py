"""Opens the hub's database, brings it up to date and runs transactions on it."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError

from ops_assistant.store.errors import DatabaseError
from ops_assistant.store.peers import Peers
from ops_assistant.store.sqlite import SqliteFile
from ops_common.errors import UserError
from ops_common.personal_tokens import database_url
from ops_common.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")

PATIENCE_SECONDS = 15
_MIGRATION_LOCKS = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(0)"}


class Database:
    def __init__(self, settings: Settings) -> None:
        try:
            url = make_url(database_url(settings))
            match url.get_backend_name():
                case "sqlite":
                    file = SqliteFile(url)
                    self.engine, self.peers = file.engine, Peers()
                    self._connect: Callable[[], AbstractContextManager[Connection]] = file.connect
                case "postgresql":
                    self.engine, self.peers = _open_postgres(url)
                    self._connect = self.engine.connect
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
            with self._connect() as db, db.begin():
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

        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await asyncio.to_thread(transact)
        except TimeoutError:
            raise DatabaseError(f"The database {self.engine.url} does not answer.") from None

    async def peek(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Like `run`, to read a row by its key. SQLite does that sooner than a thread wakes."""
        if self.engine.name != "sqlite":
            return await self.run(query, *args, **kwargs)
        with self.transaction() as db:
            return query(db, *args, **kwargs)

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        with self.transaction() as db:
            config = Config(attributes={"connection": db})
            migrations = str(Path(__file__).with_name("migrations"))
            config.set_main_option("script_location", migrations.replace("%", "%%"))
            newest = ScriptDirectory.from_config(config).get_current_head()
            if MigrationContext.configure(db).get_current_revision() == newest:
                return  # With no write, which a full disk would refuse.
            # Two commands may start together; the second waits, then finds nothing to do.
            db.exec_driver_sql(_MIGRATION_LOCKS[self.engine.name])
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise UserError(
                    f"The database {self.engine.url} comes from a newer release ({error}). "
                    "Upgrade ops-assistant."
                ) from error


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
