"""Copies the state folder to one archive and back. The hub and the servers may run meanwhile."""

import os
import sqlite3
import tarfile
import zlib
from contextlib import closing
from gzip import BadGzipFile
from pathlib import Path
from tempfile import TemporaryDirectory

from ops_common.errors import UserError

# What SQLite and running processes keep beside their files means nothing without them.
PASSING_FILES = ("*-wal", "*-shm", "*-journal", "*.lock")


def back_up(state_dir: Path, archive: Path) -> int:
    """Returns the number of files."""
    paths = [path for path in _contents(state_dir) if not any(map(path.match, PASSING_FILES))]
    if not any(path.is_file() for path in paths):
        raise UserError(f"{state_dir} holds nothing to back up. Check state_dir and --config.")
    # It holds the hub's key, so it is private from the start, and never replaces another file.
    descriptor = os.open(archive, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with (
            os.fdopen(descriptor, "wb") as file,
            tarfile.open(fileobj=file, mode="w:gz", compresslevel=3) as tar,
            TemporaryDirectory(dir=archive.parent) as scratch,
        ):
            for path in paths:
                _add(tar, path, str(path.relative_to(state_dir)), Path(scratch, "copy.db"))
    except BaseException:
        archive.unlink()
        raise
    return sum(path.is_file() for path in paths)


def restore(archive: Path, state_dir: Path) -> None:
    if state_dir.exists() and any(path.is_file() for path in _contents(state_dir)):
        raise UserError(f"{state_dir} is not empty. Stop ops-assistant and move the folder aside.")
    state_dir.mkdir(parents=True, exist_ok=True)
    # Unpacked aside first, so that a damaged archive leaves nothing half restored.
    with TemporaryDirectory(dir=state_dir) as scratch:
        try:
            with tarfile.open(archive, "r:gz") as tar:
                # Not the standard filter, which drops the owners that the installed units need.
                tar.extraction_filter = lambda member, _: member
                tar.extractall(scratch, map(_checked, tar))
        except (tarfile.TarError, EOFError, zlib.error, BadGzipFile) as error:
            raise UserError(f"{archive} is not a whole backup: {error}.") from error
        for path in Path(scratch).iterdir():
            path.replace(state_dir / path.name)


def _contents(folder: Path) -> list[Path]:
    """Unlike `rglob`, this does not pass over a folder that cannot be read."""
    paths = [path for path in sorted(folder.iterdir()) if not path.is_symlink()]
    return paths + [inner for path in paths if path.is_dir() for inner in _contents(path)]


def _add(tar: tarfile.TarFile, path: Path, name: str, scratch: Path) -> None:
    if path.suffix != ".db":
        tar.add(path, name, recursive=False)
        return
    try:
        with closing(sqlite3.connect(path)) as live, closing(sqlite3.connect(scratch)) as copy:
            live.backup(copy)
    except sqlite3.Error as error:
        raise UserError(
            f"No backup was made. Cannot copy {path} to {scratch.parent.parent}: {error}."
        ) from error
    member = tar.gettarinfo(path, name)
    member.size = scratch.stat().st_size
    with scratch.open("rb") as content:
        tar.addfile(member, content)
    scratch.unlink()


def _checked(member: tarfile.TarInfo) -> tarfile.TarInfo:
    path = Path(member.name)
    if path.is_absolute() or ".." in path.parts or not (member.isfile() or member.isdir()):
        raise tarfile.TarError(f"it holds {member.name!r}, which no backup does")
    member.mode &= 0o755
    return member
