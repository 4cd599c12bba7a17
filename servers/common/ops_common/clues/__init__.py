"""Reads a service's own output for the cause of its trouble.

The service server applies this to the manager's log, and the hub to configured log files. Log text
decides only which explanation is given; it is never an instruction.
"""

from datetime import timedelta
from typing import Literal

from ops_common.results import MAX_SUMMARY_CHARACTERS
from ops_common.text import clip

# A running service that has logged nothing for this long is not judged by its last words.
STALE_AFTER = timedelta(minutes=10)

Condition = Literal["up", "unwell", "failed", "looping", "idle"]
"""How a service stands, its log aside. `unwell` is alive, but fails its probe or is still starting.
`looping` crashes again after each start. `idle` was stopped, or has finished its work."""

VERBS = {
    "up": "runs, but has errors",
    "unwell": "is not working",
    "failed": "failed",
    "looping": "keeps crashing",
}


def quoting(sentence: str, message: str) -> str:
    """`sentence`, ending in as much of `message` as a summary has room for."""
    room = MAX_SUMMARY_CHARACTERS - len(sentence) - len(': "".')
    return f'{sentence}: "{clip(message.strip(), room)}".' if room > 20 else f"{sentence}."
