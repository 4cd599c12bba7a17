"""Times at which nothing restarts: once, every week or every day."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Annotated, NamedTuple, Self
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, model_validator

from ops_common.settings.base import Section

_DAY = timedelta(days=1)
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_REPEATING = re.compile(
    rf"(?:({'|'.join(_WEEKDAYS)})[a-z]* +)?([01]?\d|2[0-4]):([0-5]\d)", re.IGNORECASE
)


class _Repeating(NamedTuple):
    period: timedelta
    offset: timedelta
    """From the period's start: midnight, or Monday at midnight."""


def _as_text(value: object) -> str:
    # YAML reads an unquoted 22:00 as the number 1320.
    if isinstance(value, int) and value >= 60:
        return f"{value // 60}:{value % 60:02}"
    return str(value)


def _parse(text: str, time_of_bare_date: time) -> datetime | _Repeating:
    if match := _REPEATING.fullmatch(text):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3]))
        if match[1] is None:
            return _Repeating(_DAY, offset)
        return _Repeating(7 * _DAY, _WEEKDAYS.index(match[1].lower()) * _DAY + offset)
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), time_of_bare_date)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    raise ValueError(f"'{text}' is not a time. Write 22:00, Fri 16:00 or 2027-12-24 18:00")


class FreezeWindow(Section):
    start: Annotated[str, BeforeValidator(_as_text)]
    """`22:00` for every day, `Fri 16:00` for every week, or a date with an optional time."""
    end: Annotated[str, BeforeValidator(_as_text)]
    """In the same form as `start`. A date without a time includes that whole day."""
    timezone: ZoneInfo | None = None
    """Default: the host's."""
    reason: str = ""
    """Shown to whoever is refused."""

    def covers(self, moment: datetime) -> bool:
        match _parse(self.start, time.min), _parse(self.end, time.max):
            case datetime() as start, datetime() as end:
                return self._aware(start) <= moment < self._aware(end)
            case _Repeating(period, start), _Repeating(same, end) if period == same:
                local = moment.astimezone(self.timezone)
                now = timedelta(days=local.weekday(), hours=local.hour, minutes=local.minute)
                return (now - start) % period < ((end - start) % period or period)
        raise ValueError("write start and end in the same form")

    def _aware(self, moment: datetime) -> datetime:
        return moment if moment.tzinfo else moment.replace(tzinfo=self.timezone).astimezone()

    @model_validator(mode="after")
    def _is_a_window(self) -> Self:
        start = _parse(self.start, time.min)
        first = self._aware(start) if isinstance(start, datetime) else datetime.now().astimezone()
        if not self.covers(first) and isinstance(start, datetime):
            raise ValueError("end must come after start")
        return self
