"""Opens a SQLite file, also when its disk is full."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, create_engine, event
from sqlalchemy.exc import OperationalError

_TUNING = (
    "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL;"
    "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
)


class SqliteFile:
    """SQLite makes two files beside a database before it reads a row, and those need room."""

    def __init__(self, url: URL) -> None:
        self.engine = create_engine(url, hide_parameters=True)
        event.listen(self.engine, "do_connect", self._open_shared)
        self._path = Path(url.database or "").absolute()
        self._alone = create_engine(
            url, hide_parameters=True, poolclass=NullPool, creator=self._open_alone
        )
        self._being_alone = threading.Lock()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        try:
            shared = self.engine.connect()
        except OperationalError:
            with self._being_alone, self._alone.connect() as db:
                yield db
        else:
            with shared:
                yield shared

    def _open_shared(self, *_: object) -> sqlite3.Connection:
        return self._open()

    def _open_alone(self) -> sqlite3.Connection:
        """Needs no room, but shuts others out, so it lasts for one transaction."""
        try:
            return self._open(first="PRAGMA locking_mode = EXCLUSIVE;")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_CANTOPEN" or Path(f"{self._path}-wal").exists():
                raise
            return self._open("?immutable=1")  # Not even an empty file can be made.

    def _open(self, options: str = "", first: str = "") -> sqlite3.Connection:
        uri = self._path.as_uri() + options
        connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
        try:
            connection.executescript(first + _TUNING)
        except sqlite3.Error:
            connection.close()
            raise
        return connection
