"""Reads the times and levels that callers write."""

import math
import re
import time
from datetime import UTC, datetime

from ops_common.errors import UserError
from ops_logs.levels import LEVEL_NAMES, Level

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w) ?"


def read_window(since: str, until: str) -> tuple[float, float]:
    start = _read_time("since", since) if since else -math.inf
    end = _read_time("until", until) if until else math.inf
    if start > end:
        raise UserError(f"`since` ({since}) is later than `until` ({until}). Swap them.")
    return start, end


def read_level(name: str) -> Level:
    level = LEVEL_NAMES.get(name.strip().lower().encode()) if name else Level.DEBUG
    if level is None:
        raise UserError(f"{name!r} is not a level. Use debug, info, warning, error or critical.")
    return level


def _read_time(argument: str, text: str) -> float:
    duration = text.strip().lower().removeprefix("-").removesuffix("ago")
    if duration == "now" or re.fullmatch(f"(?:{_AMOUNT})+", duration):
        amounts = re.findall(_AMOUNT, duration)
        return max(time.time() - sum(float(n) * _UNIT_SECONDS[unit[0]] for n, unit in amounts), 0)
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise UserError(
            f"Cannot read `{argument}`: {text!r}. Give a duration such as 15m, 2h or 7d, "
            "or an ISO time such as 2026-03-01T14:30:00Z."
        ) from None
    # Results are in UTC, so a time copied from one without its Z is too.
    return max(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), 0)
