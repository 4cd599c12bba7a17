"""Memory and swap, of the machine or of the container that this runs in."""

import psutil

from ops_common.results import Model, Result
from ops_status.cgroups import ControlGroups, MemoryLimit
from ops_status.procfs import Pressure, percent, read_counters, read_pressure
from ops_status.survey import Survey

LIMITS_SHOWN = 10


class Swap(Model):
    total_bytes: int
    used_bytes: int
    percent: float


class MemoryInfo(Result):
    total_bytes: int | None = None
    """The container's limit, where that is less than the machine has."""
    available_bytes: int | None = None
    """What programs can still get without swapping, cache included."""
    used_bytes: int | None = None
    percent: float | None = None
    machine_total_bytes: int | None = None
    swap: Swap | None
    pressure: Pressure | None
    oom_kills_since_boot: int | None
    limits: list[MemoryLimit]
    """Control groups with a memory limit, fullest first."""


def memory_info(survey: Survey, groups: ControlGroups) -> MemoryInfo:
    limits = survey.attempt("memory limits", groups.memory_limits) or []
    info = MemoryInfo(
        swap=survey.attempt("swap", _read_swap),
        pressure=survey.attempt("memory pressure", lambda: read_pressure("memory")),
        oom_kills_since_boot=survey.attempt(
            "OOM kills", lambda: read_counters("/proc/vmstat")[b"oom_kill"]
        ),
        limits=limits[:LIMITS_SHOWN],
    )
    if (machine := survey.attempt("memory", psutil.virtual_memory)) is None:
        return info
    total, available = machine.total, machine.available
    for limit in limits:
        if limit.group == "/":
            total = min(total, limit.limit_bytes)
            available = min(available, max(total - limit.used_bytes, 0))
    return info.model_copy(
        update={
            "total_bytes": total,
            "available_bytes": available,
            "used_bytes": total - available,
            "percent": percent(total - available, total),
            "machine_total_bytes": machine.total,
        }
    )


def _read_swap() -> Swap:
    swap = psutil.swap_memory()
    return Swap(total_bytes=swap.total, used_bytes=swap.used, percent=swap.percent)
