"""The parts of the servers' results that the diagnosis reads."""

from datetime import datetime

from pydantic import Field

from ops_common.clues import Condition
from ops_common.owners import Owner, PathFacts
from ops_common.results import Finding, Model, Result


class ServiceRow(Model):
    name: str
    state: str


class ServiceList(Result):
    services: list[ServiceRow]
    states: dict[str, int]
    probed: list[str]


class Probe(Model):
    url: str
    detail: str


class Health(ServiceRow, Result):
    condition: Condition
    manager_state: str
    findings: list[Finding]
    pid: int | None
    user: str | None
    command: str | None
    working_directory: str | None
    started_at: datetime | None
    state_since: datetime | None
    uptime_seconds: float | None
    type: str | None
    last_run_seconds: float | None
    probe: Probe | None
    requires: list[str]
    wants: list[str]
    conflicts: list[str]
    last_log_lines: list[str]
    named_ports: list[int]
    settings_files: list[str]
    directives: dict[str, str]


class Process(Owner, Result):
    state: str
    cpu_percent: float
    threads: int
    started: datetime
    command: str | None
    waiting_in: str | None


class Listener(Model):
    protocol: str
    address: str
    port: int
    user: str
    owner: Owner | None


class Network(Result):
    listeners: list[Listener]


class Filesystem(Model):
    mount: str
    read_only: bool
    available_bytes: int


class Disks(Result):
    findings: list[Finding]
    filesystems: list[Filesystem]
    path: PathFacts | None


class Overview(Result):
    findings: list[Finding]


class Record(Model):
    time: datetime | None
    text: str


class Matches(Result):
    matches: list[Record]


class Group(Model):
    pattern: str
    count: int
    first_seen: datetime | None
    last_seen: datetime | None
    sample: str
    sources: list[str] = Field(default_factory=list)


class Groups(Result):
    groups: list[Group]
