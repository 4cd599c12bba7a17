"""The SQLite file that all of a host's server processes and commands share."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ops_common.errors import UserError
from ops_common.settings import Settings

FILE_NAME = "operations.db"
BUSY_SECONDS = 10

# The file's `user_version` counts the steps that it has had. Only ever append.
MIGRATIONS: list[tuple[str, ...]] = [
    (
        """CREATE TABLE operations (
            number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL,
            acted_at REAL, record TEXT NOT NULL)""",
        "CREATE INDEX operations_by_state ON operations (state)",
        "CREATE INDEX operations_by_time ON operations (acted_at)",
        "CREATE TABLE audit (number INTEGER PRIMARY KEY, entry TEXT NOT NULL, hash TEXT NOT NULL)",
        "CREATE TABLE audit_head (number INTEGER NOT NULL, hash TEXT NOT NULL)",
        "INSERT INTO audit_head VALUES (0, '')",
    ),
]


class RecordError(UserError):
    pass


class Database:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.path = settings.state_dir / "service" / FILE_NAME

    def exists(self) -> bool:
        with self._explaining():
            return self.path.exists()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._explaining(), closing(self._connect()) as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One writer at a time. What it wrote is on the disk when the block ends."""
        with self.reading() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def shared_file(self, name: str) -> Path:
        """A file for whoever may write the state folder, even if root is the one to make it."""
        path = self.path.with_name(name)
        with self._explaining():
            if not path.parent.exists():
                self._settings.state_file(name, "service")
                _share_like_parent(path.parent, 0o777)
            with suppress(FileExistsError):
                path.touch(0o600, exist_ok=False)
                _share_like_parent(path, 0o666)
        return path

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self.shared_file(FILE_NAME), BUSY_SECONDS, isolation_level=None)
        try:
            db.execute("PRAGMA synchronous = EXTRA")
            if _version(db) != len(MIGRATIONS):
                self._migrate(db)
        except BaseException:
            db.close()
            raise
        return db

    def _migrate(self, db: sqlite3.Connection) -> None:
        with db:
            db.execute("BEGIN IMMEDIATE")
            if (version := _version(db)) > len(MIGRATIONS):
                raise RecordError(f"A newer ops-assistant wrote {self.path}. Upgrade this one.")
            for step in MIGRATIONS[version:]:
                for statement in step:
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise RecordError(
                f"Cannot use the record of operations, {self.path}: {error}. "
                "Check that its disk has room and that this account may write the folder."
            ) from error


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _share_like_parent(path: Path, bits: int) -> None:
    parent = path.parent.stat()
    writers = parent.st_mode & 0o022
    # Through a descriptor, so that root follows no link that was put there meanwhile.
    file = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        with suppress(PermissionError):
            os.fchmod(file, bits & (0o700 | writers << 1 | writers | writers >> 1))
            os.fchown(file, parent.st_uid if os.geteuid() == 0 else -1, parent.st_gid)
    finally:
        os.close(file)
