"""Reads crashes from supervisord's own log. Its API forgets each one at the next start."""

import re
from datetime import datetime
from signal import Signals

from ops_service_mgmt.managers.base import Crash, Exit
from ops_service_mgmt.managers.exits import exited, killed

# After a longer pause, it was a person who started the program again.
AUTOMATIC_WITHIN_SECONDS = 5
# Matches the `meaning` of an exit where supervisord could not launch the program at all.
SPAWN_REFUSED = r"could not start: (?!Exited too quickly)(.+)"

_ENDING = re.compile(r"exit status (\d+)|terminated by (SIG\w+)")


def recent_crashes(log: str, program: str) -> list[Crash]:
    """The program's crashes since it was last started by hand, oldest first."""
    pattern = rf"(?m)^([\d-]+ [\d:,]+) \w+ (spawned|exited|stopped): '?{re.escape(program)}'? (.*)"
    crashes: list[Crash] = []
    started = ended = 0.0
    for stamp, event, detail in re.findall(pattern, log):
        time = datetime.fromisoformat(stamp).timestamp()
        if event == "exited" and (ending := _ENDING.search(detail)):
            crashes.append(
                Crash(exit=_exit(*ending.groups()), run_seconds=time - (started or time))
            )
            ended = time
        elif event == "spawned" and time - ended < AUTOMATIC_WITHIN_SECONDS:
            started = time
        else:
            crashes, started, ended = [], time, 0.0
    return crashes


def _exit(status: str | None, signal: str | None) -> Exit:
    if status is None:
        return killed(Signals.__members__.get(signal or ""))
    return exited(int(status), systemd=False)
