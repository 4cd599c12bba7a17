"""Picks the line that says most about a failure, in a wording that no signature knows."""

import re
from collections.abc import Sequence

from ops_common.clues import culprits
from ops_common.clues.lines import Line

_OBJECTION = re.compile(
    r"\b(?:no|not|never|too|must|requires?|needs?|expired?|ran out|exceed\w*|mismatch\w*|bad|wrong"
    r"|stale|empty|already|reject\w*|conflict\w*|(?:un|in)(?:known|expected|supported|available"
    r"|compatible|sufficient|consistent|defined))\b|n't\b|无法|不存在|过期",
    re.IGNORECASE,
)
_POINTS_ELSEWHERE = re.compile(
    r"\b(?:see|check|consult|refer to)\b.{0,30}\b(?:logs?|above|output|documentation)\b"
    r"|for (?:more )?(?:details|information|help)|complete log"
    r"|^(?:usage:|hint:|note:|run |try )",
    re.IGNORECASE,
)
# What is said of any failure at all.
_FILLER = re.compile(
    r"\b(?:exit|abort|terminat|stop|shut|fail|error|fatal|start|quit|crash|clos|clean|complet|occur"
    r"|process|program|applicat|servi|server|worker|command|return|unexpected|initiali|boot)\w*"
    r"|\b(?:with|code|status|down|due|the|and|non|zero|main|run|giving|(?:good)?bye|cannot|could"
    r"|not|unable|now|while|during|previous|done|npm|err)\b",
    re.IGNORECASE,
)


def decisive_line(lines: Sequence[Line]) -> Line | None:
    """The latest of those that say the most."""

    def weight(line: Line) -> tuple[bool, ...]:
        complains = is_complaint(line)
        names_one = complains and culprits.anything(line.message) is not None
        return complains, line.kind == "error", names_one, not _is_vague(line)

    return max(reversed(lines), key=weight, default=None)


def is_complaint(line: Line) -> bool:
    objects = line.kind in ("plain", "progress", "warning") and _OBJECTION.search(line.text)
    return bool(line.kind == "error" or objects) and not _is_vague(line)


def _is_vague(line: Line) -> bool:
    """Whether it only says that the program ended, or where to read why."""
    said, *pointer = _POINTS_ELSEWHERE.split(line.message, maxsplit=1)
    if pointer:
        return culprits.anything(said) is None
    return len(re.findall(r"[A-Za-z]{3,}|[^\W\x00-\x7f]", _FILLER.sub(" ", said))) < 2
