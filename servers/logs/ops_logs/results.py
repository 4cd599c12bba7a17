"""What the log tools return."""

from datetime import datetime
from typing import Literal

from ops_common.results import Model, Result

LevelName = Literal["debug", "info", "warning", "error", "critical"]


class LogRecord(Model):
    time: datetime | None
    """None where the log gives no time."""
    level: LevelName
    source: str
    """A source's name, a unit's name without `.service`, or `kernel`."""
    text: str
    """Masked, with the stack trace if there is one."""
    ref: str
    """For `get_log_context`."""


class Matches(Result):
    matches: list[LogRecord]
    """Newest first."""
    total: int
    total_is_exact: bool
    """False where the search stopped early, so that `total` is a lower bound."""
    next_cursor: str | None = None


class Group(Model):
    pattern: str
    """The message, with `<*>` for the parts that vary."""
    count: int
    level: LevelName
    """The worst in the group."""
    first_seen: datetime | None
    last_seen: datetime | None
    is_new: bool | None
    """Whether the preceding window of the same length lacks it. None where that is unknown."""
    histogram: list[int]
    """Counts in equal steps from the result's `since` to its `until`."""
    source: str
    """Where the sample comes from."""
    sources: list[str]
    """The busiest first."""
    sample: str
    """The newest record, with its stack trace."""
    ref: str


class Groups(Result):
    groups: list[Group]
    total: int
    """Records in all groups, shown or not."""
    total_is_exact: bool
    total_groups: int
    since: datetime | None
    until: datetime | None
    bucket_seconds: float
    """The length of one step of a histogram."""
    next_cursor: str | None = None


class Surroundings(Result):
    before: list[LogRecord]
    """Oldest first, like `after`."""
    record: LogRecord
    after: list[LogRecord]


class SourceInfo(Model):
    name: str
    """The other tools' `service`."""
    kind: Literal["files", "journal"]
    files: int | None = None
    size_bytes: int | None = None
    last_written: datetime | None = None


class Sources(Result):
    sources: list[SourceInfo]
