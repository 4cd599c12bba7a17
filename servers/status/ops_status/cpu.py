"""How busy the processors are, and who is being held back."""

import os
from collections.abc import Sequence

from pydantic import Field

from ops_common.results import Result
from ops_status.cgroups import ControlGroups, CpuLimit, cpu_limits
from ops_status.meters import LONGEST_WINDOW_SECONDS, SHORTEST_WINDOW_SECONDS, Meter
from ops_status.procfs import Pressure, percent, read, read_pressure
from ops_status.survey import Survey

LIMITS_SHOWN = 10

# The columns of /proc/stat. Guest time follows them, and is already part of user time.
_COLUMNS = ("user", "nice", "system", "idle", "iowait", "irq", "softirq", "steal")


class CpuUsage(Result):
    percent: float | None = None
    """Of all cores together. Time spent waiting for disks counts as idle."""
    user_percent: float | None = None
    system_percent: float | None = None
    iowait_percent: float | None = None
    steal_percent: float | None = None
    per_core_percent: list[float] = Field(default_factory=list)
    window_seconds: float | None = None
    cores: int
    load_average: list[float] | None
    """Over 1, 5 and 15 minutes."""
    pressure: Pressure | None
    limits: list[CpuLimit]
    """Control groups with a CPU quota, most throttled first."""


class Cpu:
    def __init__(self, groups: ControlGroups) -> None:
        self.times = Meter(_read_times, every_seconds=0.5, keep_seconds=LONGEST_WINDOW_SECONDS)
        self.quotas = Meter(groups.quotas, every_seconds=2)

    def usage(self, survey: Survey, seconds: float = SHORTEST_WINDOW_SECONDS) -> CpuUsage:
        usage = CpuUsage(
            cores=os.cpu_count() or 1,
            load_average=survey.attempt("load", _read_load),
            pressure=survey.attempt("CPU pressure", lambda: read_pressure("cpu")),
            limits=self.limits(survey)[:LIMITS_SHOWN],
        )
        with survey.reading("CPU times"):
            window = self.times.window(seconds)
            whole, *cores = (
                _shares(window.before[name], ticks)
                for name, ticks in window.after.items()
                if name in window.before
            )
            sampled = {"per_core_percent": [core["percent"] for core in cores]}
            return usage.model_copy(
                update=whole | sampled | {"window_seconds": round(window.seconds, 2)}
            )
        return usage

    def limits(self, survey: Survey) -> list[CpuLimit]:
        return survey.attempt("CPU quotas", lambda: cpu_limits(self.quotas.window())) or []


def _read_times() -> dict[bytes, list[bytes]]:
    lines = (line.split() for line in read("/proc/stat").splitlines() if line.startswith(b"cpu"))
    return {name: ticks[: len(_COLUMNS)] for name, *ticks in lines}


def _read_load() -> list[float]:
    one, five, fifteen, *_ = read("/proc/loadavg").split()
    return [float(one), float(five), float(fifteen)]


def _shares(before: Sequence[bytes], after: Sequence[bytes]) -> dict[str, float]:
    # The kernel's iowait count can run backwards.
    spent = {
        name: max(int(new) - int(old), 0)
        for name, old, new in zip(_COLUMNS, before, after, strict=True)
    }
    total = sum(spent.values())
    return {
        "percent": percent(total - spent["idle"] - spent["iowait"], total),
        "user_percent": percent(spent["user"] + spent["nice"], total),
        "system_percent": percent(spent["system"] + spent["irq"] + spent["softirq"], total),
        "iowait_percent": percent(spent["iowait"], total),
        "steal_percent": percent(spent["steal"], total),
    }
