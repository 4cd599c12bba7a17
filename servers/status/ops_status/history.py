"""The last 24 hours of the main figures, one value a minute.

Every status server on one state folder writes to the same file; the first in each minute wins.
"""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from math import ceil
from pathlib import Path
from typing import Literal

from ops_common.errors import UserError
from ops_common.results import Model, Result
from ops_common.words import duration
from ops_status.survey import Survey

KEPT_MINUTES = 24 * 60
POINTS_SHOWN = 60

Metric = Literal[
    "cpu",
    "load",
    "memory",
    "swap",
    "disk",
    "inodes",
    "disk_io",
    "network",
    "process_cpu",
    "process_memory",
    "process_descriptors",
]
Sample = tuple[Metric, str, float]
"""A metric, the series within it (a mount, a service...) and the value."""

UNITS: dict[Metric, str] = {
    "load": "tasks",
    "disk_io": "bytes_per_second",
    "network": "bytes_per_second",
    "process_memory": "bytes",
    "process_descriptors": "descriptors",
}

_SCHEMA = """
CREATE TABLE IF NOT EXISTS samples (
    minute INTEGER, metric TEXT, series TEXT, value REAL, PRIMARY KEY (minute, metric, series)
) WITHOUT ROWID
"""


class Point(Model):
    time: datetime
    value: float
    """The mean over the step."""
    peak: float


class Series(Model):
    name: str
    points: list[Point]
    """Oldest first. There are none for times when no status server ran."""


class MetricHistory(Result):
    metric: str
    unit: str
    step_seconds: int
    series: list[Series]
    """Highest peak first."""


class History:
    def __init__(self, file: Callable[[], Path], sample: Callable[[], Iterable[Sample]]) -> None:
        self._file = file
        self._sample = sample
        self._started = False

    def tick(self) -> float:
        # A server that answers one question and ends should spend nothing on history.
        if self._started:
            self.record(_this_minute())
        self._started = True
        return 61 - time.time() % 60

    def record(self, minute: int) -> None:
        with self._database() as database:
            if database.execute("SELECT 1 FROM samples WHERE minute = ?", (minute,)).fetchone():
                return
            rows = [(minute, *sample) for sample in self._sample()]
            database.executemany("INSERT OR IGNORE INTO samples VALUES (?, ?, ?, ?)", rows)
            # Minutes far in the future come from a clock that was wrong.
            database.execute("DELETE FROM samples WHERE minute <= ?", (minute - KEPT_MINUTES,))
            database.execute("DELETE FROM samples WHERE minute > ?", (minute + KEPT_MINUTES,))

    def read(self, survey: Survey, metric: Metric, minutes: int) -> MetricHistory:
        now = _this_minute()
        first, step = now - minutes + 1, ceil(minutes / POINTS_SHOWN)
        try:
            self.record(now)
        except UserError as error:  # On a full disk the history matters most.
            survey.miss("this minute", "unreadable", str(error))
        with survey.reading("history"), self._database() as database:
            rows = database.execute(
                "SELECT series, min(minute), avg(value), max(value) FROM samples "
                "WHERE minute BETWEEN :first AND :now AND metric = :metric "
                "GROUP BY series, (minute - :first) / :step ORDER BY 2",
                {"first": first, "now": now, "metric": metric, "step": step},
            ).fetchall()
            (sampled,) = database.execute(
                "SELECT count(DISTINCT minute) FROM samples WHERE minute BETWEEN ? AND ?",
                (first, now),
            ).fetchone()
        if sampled < minutes:
            survey.miss(
                "history",
                "partial",
                f"It covers {duration(sampled * 60)} of the last {duration(minutes * 60)}: "
                "figures are recorded only while a status server runs.",
            )
        points = defaultdict(list)
        for name, minute, mean, peak in rows:
            points[name].append(Point(time=minute * 60, value=round(mean, 2), peak=peak))
        series = [Series(name=name, points=each) for name, each in points.items()]
        return MetricHistory(
            metric=metric,
            unit=UNITS.get(metric, "percent"),
            step_seconds=step * 60,
            series=sorted(series, key=lambda each: -max(point.peak for point in each.points)),
        )

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        file = self._file()
        try:
            with closing(sqlite3.connect(file)) as database, database:
                database.execute(_SCHEMA)
                yield database
        except sqlite3.Error as error:
            raise UserError(
                f"Cannot use the metric history in {file}: {error}. Check that its disk has room "
                "and that this account may write it; if it is damaged, delete it."
            ) from error


def _this_minute() -> int:
    return int(time.time() // 60)
