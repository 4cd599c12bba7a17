"""The process list, and one process in depth."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from itertools import islice
from typing import Literal

from ops_common.errors import NotHereError
from ops_common.owners import Owner
from ops_common.redaction import mask_command
from ops_common.results import Model, Result
from ops_common.text import clip
from ops_status.cgroups import ControlGroups, CpuLimit, MemoryLimit, TaskLimit, groups_of, lineage
from ops_status.cpu import Cpu
from ops_status.descriptors import OpenFile, deleted_files, descriptor_limit, descriptors_of
from ops_status.identity import identify, read_memory_file
from ops_status.meters import Meter, Window
from ops_status.process_table import Stat, Table, cpu_percent, read_stat, read_table
from ops_status.procfs import read, text
from ops_status.sockets import Listener, listening_sockets, tcp_states
from ops_status.survey import Survey

COMMAND_CHARACTERS = 300
COMMAND_BYTES_SEARCHED = 32_768

SortKey = Literal["cpu", "memory", "descriptors", "threads"]


class Process(Owner):
    parent_pid: int
    state: str
    """`running`, `sleeping`, `blocked` (state D), `stopped`, `traced`, `zombie` or `idle`."""
    cpu_percent: float
    """Of one core."""
    memory_bytes: int
    threads: int
    descriptors: int | None
    descriptor_limit: int | None
    started: datetime
    command: str | None


class ProcessList(Result):
    processes: list[Process]
    total: int
    """How many processes match."""
    window_seconds: float
    """The time over which CPU use was measured."""


class OpenDescriptors(Model):
    by_kind: dict[str, int]
    most_repeated: dict[str, int]
    """Files that are open more than once."""
    tcp_connections: dict[str, int]
    listeners: list[Listener]
    deleted_files: list[OpenFile]


class ProcessInfo(Process, Result):
    waiting_in: str | None
    """The kernel function that it sleeps in."""
    executable: str | None
    """Ends in `(deleted)` when the program on disk was replaced or removed."""
    open: OpenDescriptors | None
    memory_limits: list[MemoryLimit]
    cpu_limits: list[CpuLimit]
    task_limits: list[TaskLimit]


class Processes:
    def __init__(self, groups: ControlGroups, cpu: Cpu, may_read: Callable[[str], bool]) -> None:
        self.table = Meter(read_table, every_seconds=1)
        self._groups = groups
        self._cpu = cpu
        self._may_read = may_read

    def view(self, survey: Survey, window: Window[Table] | None = None) -> "ProcessView":
        return ProcessView(survey, window or self.table.window(), cache(self._may_read))

    def info(self, survey: Survey, pid: int) -> ProcessInfo:
        try:
            window = self.table.window_on(lambda: {pid: read_stat(pid)})
            process = self.view(survey, window).describe(window.after[pid])
        except (OSError, IndexError):
            raise NotHereError(
                f"No process {pid} is visible here; it may have ended. Use list_processes."
            ) from None
        groups = survey.attempt("control groups", lambda: groups_of(pid)) or {}
        cpu_groups = lineage(groups, "cpu")
        return ProcessInfo(
            **dict(process),
            waiting_in=wait_channel(pid),
            executable=survey.attempt(
                "executable", lambda: text(os.readlink(b"/proc/%d/exe" % pid))
            ),
            open=survey.attempt("open files", lambda: open_descriptors(survey, process)),
            memory_limits=self._groups.memory_limits(lineage(groups, "memory")),
            cpu_limits=[limit for limit in self._cpu.limits(survey) if limit.group in cpu_groups],
            task_limits=self._groups.task_limits(lineage(groups, "pids")),
        )


class ProcessView:
    """The processes at one moment. Only those that are shown are read in detail."""

    def __init__(
        self, survey: Survey, window: Window[Table], may_read: Callable[[str], bool]
    ) -> None:
        self.window = window
        self._survey = survey
        self._may_read = may_read

    def listing(self, sort_by: SortKey, limit: int, name: str = "") -> ProcessList:
        stats = [stat for stat in self.window.after.values() if not name or self._is(name, stat)]
        return ProcessList(
            processes=list(islice(self.ranked(sort_by, stats), limit)),
            total=len(stats),
            window_seconds=round(self.window.seconds, 2),
            truncated=len(stats) > limit,
        )

    def ranked(self, sort_by: SortKey, stats: Iterable[Stat] | None = None) -> Iterator[Process]:
        measures: dict[SortKey, Callable[[Stat], float]] = {
            "cpu": lambda stat: cpu_percent(self.window, stat),
            "memory": lambda stat: stat.memory_bytes,
            "descriptors": lambda stat: self._count_descriptors(stat.pid) or 0,
            "threads": lambda stat: stat.threads,
        }
        measure = measures[sort_by]
        stats = self.window.after.values() if stats is None else stats
        for stat in sorted(stats, key=lambda it: (measure(it), it.memory_bytes), reverse=True):
            with suppress(FileNotFoundError, ProcessLookupError):
                yield self.describe(stat)

    def describe(self, stat: Stat) -> Process:
        owner = identify(stat.pid)
        command = self._command(owner, stat)
        started = datetime.now(UTC) - timedelta(seconds=stat.age_seconds)
        return Process(
            **dict(owner),
            parent_pid=stat.parent_pid,
            state=stat.state,
            cpu_percent=cpu_percent(self.window, stat),
            memory_bytes=stat.memory_bytes,
            threads=stat.threads,
            descriptors=self._count_descriptors(stat.pid),
            descriptor_limit=descriptor_limit(stat.pid),
            started=started,
            command=command and clip(command, COMMAND_CHARACTERS),
        )

    def _is(self, name: str, stat: Stat) -> bool:
        name = name.casefold()
        if name in text(stat.name).casefold():
            return True
        with suppress(OSError):
            owner = identify(stat.pid)
            # Only the masked command is searched, so that a search cannot test a guess at a secret.
            return name in f"{owner.unit or ''} {self._command(owner, stat) or ''}".casefold()
        return False

    def _command(self, owner: Owner, stat: Stat) -> str | None:
        if not self._may_read(owner.service or owner.name):
            self._survey.miss(
                "command lines", "denied", "The access rules let you read only some services."
            )
            return None
        with self._survey.reading("command lines"):
            raw = read_memory_file(stat.pid, "cmdline", blocked=stat.state == "blocked")
            return _masked(raw[:COMMAND_BYTES_SEARCHED]) if raw else None
        return None

    def _count_descriptors(self, pid: int) -> int | None:
        try:
            return len(os.listdir(f"/proc/{pid}/fd"))
        except PermissionError:
            self._survey.miss("descriptor counts", "denied", "Other accounts' processes need root.")
        except (FileNotFoundError, ProcessLookupError):
            pass
        return None


@lru_cache(maxsize=256)
def _masked(cmdline: bytes) -> str:
    return mask_command(text(cmdline).rstrip("\0").split("\0"))


def wait_channel(pid: int) -> str | None:
    with suppress(OSError):
        return text(read(f"/proc/{pid}/wchan")).removeprefix("0") or None
    return None


def open_descriptors(survey: Survey, process: Process) -> OpenDescriptors:
    links = descriptors_of(process.pid)
    targets = Counter(links.values())
    kinds = Counter("file" if it[:1] == b"/" else text(it).split(":")[0] for it in links.values())
    sockets = [link for link, target in links.items() if target.startswith(b"socket:")]
    states = tcp_states(process.pid, sockets, targets)
    ports = survey.attempt("tcp ports", lambda: listening_sockets("tcp")) if states else None
    files = [(target, count) for target, count in targets.most_common() if target[:1] == b"/"]
    return OpenDescriptors(
        by_kind=dict(kinds.most_common()),
        most_repeated={text(target): count for target, count in files[:3] if count > 1},
        tcp_connections=states,
        listeners=[it.as_listener(None) for it in ports or [] if it.link in targets][:20],
        deleted_files=deleted_files(survey, {process.pid: links}),
    )
