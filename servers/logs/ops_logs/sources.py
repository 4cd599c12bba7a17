"""Which files a source's name stands for, and opening them safely."""

import glob
import os
import re
import stat
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from fnmatch import translate
from itertools import takewhile
from pathlib import Path

from ops_common.results import Gap
from ops_common.settings.logs import LogSource
from ops_logs.content import DECOMPRESSORS
from ops_logs.logfile import LogFile

# What syslog writes here is in the journal too.
SYSLOG_COPIES = {
    "syslog": ("syslog", "messages"),
    "auth": ("auth.log", "secure"),
    "kernel": ("kern.log",),
    "mail": ("mail.log", "maillog"),
    "cron": ("cron.log", "cron"),
}
_WELL_KNOWN = SYSLOG_COPIES | {
    "nginx": ("nginx/*.log",),
    "apache2": ("apache2/*.log",),
    "httpd": ("httpd/*log",),
    "caddy": ("caddy/*.log",),
    "haproxy": ("haproxy.log",),
    "postgresql": ("postgresql/*.log",),
    "mysql": ("mysql/error.log", "mysqld.log"),
    "mariadb": ("mariadb/mariadb.log",),
    "redis": ("redis/*.log",),
    "mongod": ("mongodb/*.log",),
    "rabbitmq-server": ("rabbitmq/*.log",),
    "php-fpm": ("php*-fpm.log", "php-fpm/*.log"),
    "supervisor": ("supervisor/supervisord.log",),
    "fail2ban": ("fail2ban.log",),
    "unattended-upgrades": ("unattended-upgrades/unattended-upgrades.log",),
}

_COMPRESSED = f"(?:{'|'.join(map(re.escape, DECOMPRESSORS))})?"
_DATE = r"\d{4}-?\d\d-?\d\d[\dT_.:-]*"


def well_known_sources(root: Path = Path("/var/log")) -> dict[str, LogSource]:
    paths = {name: tuple(root / each for each in files) for name, files in _WELL_KNOWN.items()}
    return {
        name: LogSource(paths=patterns)
        for name, patterns in paths.items()
        if any(_expand(pattern) or _is_shut(pattern.parent) for pattern in patterns)
    }


class SourceFiles:
    """A source's files at one moment. They stay open, so rotating them changes nothing."""

    def __init__(self, name: str, source: LogSource, closing: ExitStack) -> None:
        self._name = name
        self._source = source
        self._folders = [_fixed_folder(pattern) for pattern in source.paths]
        self.gaps: list[Gap] = []
        self.files: list[LogFile] = []
        listed = self._list()
        for _ in range(3):
            self.gaps, self.files = self._unmatched(listed), []
            for path in sorted(listed, key=lambda path: -listed[path].st_mtime):
                self._open(path, closing)
            # A rotation between listing and opening would hide a file.
            before, listed = listed, self._list()
            if _identities(before) == _identities(listed):
                break
        self.files = list(_without_copies(self.files))

    def _list(self) -> dict[Path, os.stat_result]:
        listed = {}
        for path in sorted({path for pattern in self._source.paths for path in _expand(pattern)}):
            with suppress(OSError):
                listed[path] = path.lstat()
        return {path: status for path, status in listed.items() if not _is_folder(path)}

    def _unmatched(self, listed: dict[Path, os.stat_result]) -> list[Gap]:
        folders = [*self._folders, *(f for path in self._source.paths for f in _folders_of(path))]
        shut = [_denied(folder) for folder in dict.fromkeys(folders) if _is_shut(folder)]
        if shut or listed:
            return shut
        patterns = ", ".join(map(str, self._source.paths))
        return [Gap(what=self._name, reason="missing", detail=f"No file matches {patterns}.")]

    def _open(self, path: Path, closing: ExitStack) -> None:
        try:
            target = Path(os.path.realpath(path))
            if not any(target.is_relative_to(folder) for folder in self._folders):
                detail = "It links to outside the source's folders. Add its target to `paths`."
                self.gaps.append(Gap(what=str(path), reason="denied", detail=detail))
                return
            # Merely opening a device can act on it, so look first, and again once it is open.
            if stat.S_ISREG(target.stat().st_mode):
                descriptor = os.open(target, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
                closing.callback(os.close, descriptor)
                status = os.fstat(descriptor)
                if stat.S_ISREG(status.st_mode) and _really_is(descriptor, target):
                    self.files.append(LogFile(self._name, self._source, path, descriptor, status))
                    return
            self.gaps.append(Gap(what=str(path), reason="unreadable", detail="Not a regular file."))
        except PermissionError:
            self.gaps.append(_denied(path))
        except OSError as error:
            self.gaps.append(Gap(what=str(path), reason="unreadable", detail=f"{error.strerror}."))


def _expand(pattern: Path) -> list[Path]:
    """The files that `pattern` names, with their rotated siblings."""
    if _is_folder(pattern):
        pattern /= "*"
    if pattern.name == "**":
        pattern /= "*"
    stem, suffix = _glob_regex(pattern.stem), _glob_regex(pattern.suffix)
    sibling = re.compile(
        rf"{stem}(?:{suffix}(?:[._-](?:\d+|{_DATE}|old))*|[._-]{_DATE}{suffix}|\.\d+{suffix})"
        rf"{_COMPRESSED}"
    )
    found: list[Path] = []
    for folder in _folders_of(pattern):
        with suppress(OSError):
            paths = folder.iterdir()
            found += [p for p in paths if sibling.fullmatch(p.name) or p.name == pattern.name]
    return found


def _folders_of(pattern: Path) -> set[Path]:
    matches = glob.glob(str(pattern.parent), recursive=True)  # noqa: PTH207 - it is absolute
    return {pattern.parent, *map(Path, matches)}


def _glob_regex(pattern: str) -> str:
    return translate(pattern)[:-2]  # Without its closing \Z.


def _fixed_folder(pattern: Path) -> Path:
    folder = pattern if _is_folder(pattern) else pattern.parent
    if not _is_folder(folder):
        folder = Path(*takewhile(lambda part: not glob.has_magic(part), folder.parts))
    return Path(os.path.realpath(folder))


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises where access is denied


def _is_shut(folder: Path) -> bool:
    try:
        os.scandir(folder).close()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def _really_is(descriptor: int, target: Path) -> bool:
    """Guards against a folder that was swapped for a link just before the file was opened."""
    link = Path(f"/proc/self/fd/{descriptor}")
    return not link.is_symlink() or link.readlink().parent == target.parent


def _denied(path: Path) -> Gap:
    detail = "This server's account may not read it. Add the account to the file's group."
    return Gap(what=str(path), reason="denied", detail=detail)


def _identities(listed: dict[Path, os.stat_result]) -> dict[Path, int]:
    return {path: status.st_ino for path, status in listed.items()}


def _without_copies(files: list[LogFile]) -> Iterator[LogFile]:
    """Drops links, and the copy that a rotation holds for a moment beside its original."""
    by_name = {str(file.path): file for file in files}
    seen = set()
    for file in files:
        name = str(file.path)
        stem, _, ending = name.rpartition(".")
        original = by_name.get(stem) if ending == "1" or f".{ending}" in DECOMPRESSORS else None
        if file.identity not in seen and not (original and _is_copy(file, original)):
            seen.add(file.identity)
            yield file


def _is_copy(copy: LogFile, original: LogFile) -> bool:
    return copy.content.read(0, 4096) == original.content.read(0, 4096) and original.layout.dated
