"""One path: its filesystem, its owner and mode, and who has it locked."""

import grp
import os
import re
import stat
from contextlib import suppress
from datetime import UTC, datetime

from ops_common.errors import UserError
from ops_common.owners import PathFacts
from ops_status.descriptors import holder
from ops_status.mounts import Mount, holding, read_mounts
from ops_status.procfs import read, text, user_name
from ops_status.risky import RiskyCall
from ops_status.survey import Survey


def locate(survey: Survey, path: str) -> tuple[Mount, PathFacts | None]:
    if not path.startswith("/") or "\0" in path:
        raise UserError(f"{path!r} is not an absolute path. Give one such as /var/log.")
    raw = os.path.normpath(path).encode()
    found = survey.attempt(path, RiskyCall(raw, lambda: _nearest_existing(raw)).result)
    real, facts = found or (raw, None)
    if (mount := holding(read_mounts(), real)) is None:
        raise UserError(f"No filesystem holds {path}. Leave out `path` to list them all.")
    return mount, facts


def _nearest_existing(path: bytes) -> tuple[bytes, PathFacts]:
    existing = path = os.path.realpath(path)
    while True:
        try:
            status = os.stat(existing)
            break
        except (FileNotFoundError, NotADirectoryError):
            existing = os.path.dirname(existing)
    return existing, PathFacts(
        path=text(existing),
        exists=existing == path,
        owner=user_name(status.st_uid),
        group=_group_name(status.st_gid),
        mode=stat.filemode(status.st_mode),
        changed_at=datetime.fromtimestamp(status.st_ctime, UTC),
        locked_by=holder(_locker(status)),
        private_folder=_private_folder(existing),
    )


def _private_folder(path: bytes) -> str | None:
    while path != b"/":
        status = os.stat(path := os.path.dirname(path))
        if not status.st_mode & stat.S_IXOTH:
            owner = f"{user_name(status.st_uid)}:{_group_name(status.st_gid)}"
            return f"{text(path)} ({owner}, {stat.filemode(status.st_mode)})"
    return None


def _group_name(gid: int) -> str:
    with suppress(KeyError):
        return grp.getgrgid(gid).gr_name
    return str(gid)


def _locker(status: os.stat_result) -> int | None:
    file = b"%02x:%02x:%d" % (os.major(status.st_dev), os.minor(status.st_dev), status.st_ino)
    with suppress(OSError):
        if lock := re.search(rb" (\d+) %s " % file, read("/proc/locks")):
            return int(lock[1])
    return None
