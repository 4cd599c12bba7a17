"""Reads what systemd itself has logged about a unit."""

import re
from typing import Any

from ops_service_mgmt.managers.base import Service
from ops_service_mgmt.managers.exits import exited, killed


def remembered(service: Service, log_lines: list[str]) -> dict[str, Any]:
    """systemd forgets a unit that it skipped, and a run once the next starts. Its log does not."""
    facts: dict[str, Any] = {}
    if service.state == "stopped" and not service.unmet_conditions and log_lines:
        facts["unmet_conditions"] = re.findall(r"condition check \((Condition.+)\)", log_lines[-1])
    if service.restart_count and service.last_exit is None:
        log, unit = "\n".join(log_lines), re.escape(service.unit)
        for result in re.findall(rf"(?m)^{unit}: Failed with result '([\w-]+)'", log):
            facts["result"] = result
        for code, number in re.findall(
            rf"(?m)^{unit}: Main process exited, code=(\w+), status=(\d+)", log
        ):
            status = int(number)
            facts["last_exit"] = (
                exited(status, systemd=True) if code == "exited" else killed(status)
            )
    return facts


def ended_unasked(log_lines: list[str]) -> bool:
    """Whether the run ended with success, and nobody had stopped it."""
    asked = any(line.startswith(("Stopping ", "Stopped ")) for line in log_lines)
    ended = any(line.endswith(("Deactivated successfully.", "Succeeded.")) for line in log_lines)
    return ended and not asked
