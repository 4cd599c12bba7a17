"""Whether a run got past its start-up. A program that fails as it starts will do so again."""

import re
from collections.abc import Sequence

from ops_common.clues.lines import is_managers

EARLY_SECONDS = 5
LONGEST_START_SECONDS = 90  # As long as systemd waits for one.

_AT_WORK = re.compile(
    r"\b(?:ready|listening|serving|accepting|running (?:on|at)|start-?up complete"
    r"|started (?:\S+ )?(?:in|on|successfully)|heartbeat|processed|handled|served)\b"
    r"|\bstarted\W*$|\b(?:GET|POST|PUT|DELETE) /",
    re.IGNORECASE,
)
_NOT_YET = re.compile(
    r"\b(?:not|never|until|before|waiting for \S+ to|fail\w*)\b|n't\b", re.IGNORECASE
)


def got_going(service: str, kind: str | None, lines: Sequence[str], seconds: float | None) -> bool:
    """A busy host stretches any start-up, so a short run needs a sign that it was at work.

    `kind` is the unit's Type=.
    """
    if kind == "oneshot" or (seconds is not None and seconds <= EARLY_SECONDS):
        return False
    # For the other types, systemd says "Started" as soon as the process exists.
    reports_ready = kind in ("notify", "notify-reload", "dbus", "forking")

    def shows_work(line: str) -> bool:
        if is_managers(service, line):
            return reports_ready and line.startswith("Started ")
        in_a_trace = line[:1].isspace()
        return bool(_AT_WORK.search(line)) and not (in_a_trace or _NOT_YET.search(line))

    return (seconds or 0) > LONGEST_START_SECONDS or any(map(shows_work, lines))
