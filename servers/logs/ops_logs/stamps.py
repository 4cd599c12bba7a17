"""The ways in which software writes a time, and how to read them."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cached_property

DAY = 86_400

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ZONE_HOURS = {
    "Z": 0,
    "UTC": 0,
    "GMT": 0,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "IST": 5.5,
    "HKT": 8,
    "SGT": 8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "EDT": -4,
    "EST": -5,
    "CDT": -5,
    "CST": -6,
    "MDT": -6,
    "MST": -7,
    "PDT": -7,
    "PST": -8,
}
_FIELDS = {
    "Y": r"(?P<year>(?:19|20)\d\d)",
    "y": r"(?P<year>\d\d)",
    "m": r"(?P<month>1[0-2]|0?[1-9])",
    "mm": r"(?P<month>1[0-2]|0[1-9])",
    "b": rf"(?P<month>(?i:{'|'.join(_MONTHS)}))[a-z]*",
    "d": r"(?P<day>[0-3]?\d)",
    "dd": r"(?P<day>[0-3]\d)",
    "H": r"(?P<hour>[0-2]?\d)",
    "HH": r"(?P<hour>[0-2]\d)",
    "M": r"(?P<minute>[0-5]?\d)",
    "MM": r"(?P<minute>[0-5]\d)",
    "weekday": r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?",
}
_SECONDS = r"(?P<second>[0-6]?\d(?:[.,]\d{1,9}|:\d{1,3}(?!\d))?)"
_ZONE = (
    "(?: ?(?P<half>[AP]M))?"
    r"(?: ?(?P<zone>(?:UTC|GMT)?[+-](?:0\d|1[0-4])(?::?[0134][05])?"
    rf"|{'|'.join(_ZONE_HOURS)}|(?:Africa|America|Asia|Australia|Europe|Pacific)/[\w/]+)\b)?"
)
# A stamp takes what closes it, so that the message starts where the match ends.
_CLOSING = r'(?!\d)[\]",;:|)]{0,2}[ \t]?'
# Where a pattern allows a space, a locale may write a non-breaking or a narrow one.
_SPACE = re.compile(r"\[[^\]]* [^\]]*\]| ")


@dataclass(frozen=True)
class Stamp:
    """One way to write a time."""

    name: str
    up_to_minute: str
    """A pattern in which `{Y}` and its like stand for the fields."""
    seconds: str = f":{_SECONDS}"
    after: str = ""
    before: str = r"(?<![\w.])"
    weak: bool = False
    """Whether ordinary text often looks like this."""

    @cached_property
    def pattern(self) -> re.Pattern[bytes]:
        head = self.up_to_minute.format_map(_FIELDS)
        whole = (
            f"{self.before}(?P<head>{head}){self.seconds}(?P<tail>{_ZONE}{self.after}){_CLOSING}"
        )
        return re.compile(_SPACE.sub("(?:\\g<0>|\u00a0|\u202f|\u2009)", whole).encode())


ISO = Stamp(
    "year-month-day",
    "{Y}(?:[-/.]|年){m}(?:[-/.]|月){d}(?:日)?(?:[T_-]| - |[,;] ?|  ?|\t){H}[:.]{MM}",
    seconds=f"(?:[:.]{_SECONDS})?",
)
WEB = Stamp("day month year", "{weekday}{d}[-/ ]{b}[-/ ]{Y}[: ]{H}:{MM}")
SYSLOG = Stamp(
    "month day",
    "{weekday}{b}  ?{d},? (?:{Y},? )?{H}:{MM}",
    after=r"(?: (?P<late_year>(?:19|20)\d\d)\b)?",
)
GLOG = Stamp("monthday", "{Y}?{mm}{dd} {HH}:{MM}", before=r"(?<=\b[IWEF])")
EPOCH = Stamp("epoch", r"(?=1\d{{9}})", r"(?P<second>\d{10}(?:\.\d+|(?:\d{3}){0,3}))", weak=True)
TIME_OF_DAY = Stamp("time of day", "{HH}:{MM}", before=r"(?<![\w.:])", weak=True)

STAMPS = (
    ISO,
    WEB,
    SYSLOG,
    GLOG,
    Stamp("yearmonthday", "{Y}{mm}{dd}[T _-]{H}:{M}"),
    Stamp("yearmonthday", "{Y}{mm}{dd}[T _-]?{HH}{MM}", seconds=_SECONDS),
    Stamp("yearmonthday", "{y}{mm}{dd}  ?{H}:?{MM}", seconds=f":?{_SECONDS}"),
    Stamp("month/day/year", "{m}[-/]{d}[-/]{Y},?[ :-]{H}:{MM}"),
    Stamp("day/month/year", "{d}[-/.]{m}[-/.]{Y},?[ :-]{H}:{MM}"),
    Stamp("year/month/day", "{y}[-/.]{mm}[-/.]{dd},? {H}:{MM}"),
    Stamp("month/day/year", "{m}[-/]{d}[-/]{y},? {H}:{MM}"),
    Stamp("day/month/year", "{d}[-/.]{m}[-/.]{y},? {H}:{MM}"),
    Stamp("month-day", "{mm}[-/.]{dd} {HH}:{MM}", before=r"(?<![\w./-])"),
    EPOCH,
    TIME_OF_DAY,
)


class Clock:
    """Turns one file's stamps into seconds since the epoch."""

    def __init__(self, zone: tzinfo | None, written: float) -> None:
        self._zone = zone
        self.written = written
        """When the file was last written. A date with no year lies before that."""
        self.repeated: dict[float, float] = {}
        """Minutes met so far that the end of summer time repeats, and how much later it does."""
        self._minutes: dict[tuple[object, ...], float | None] = {}

    def read(self, stamp: re.Match[bytes]) -> float | None:
        head, second, tail = stamp.group("head", "second", "tail")
        if not head:
            return from_epoch(float(second))
        key = (head, tail, id(stamp.re))
        try:
            minute = self._minutes[key]
        except KeyError:
            if len(self._minutes) > 20_000:
                self._minutes = {}
            minute = self._minutes[key] = self._read_minute(stamp)
        if minute is None or second is None:
            return minute
        try:
            return minute + float(second.replace(b",", b"."))
        except ValueError:
            whole, _, milliseconds = second.partition(b":")
            return minute + int(whole) + int(milliseconds) / 1000

    def _read_minute(self, stamp: re.Match[bytes]) -> float | None:
        fields = {name: text.decode() for name, text in stamp.groupdict().items() if text}
        hour, minute = int(fields["hour"]), int(fields["minute"])
        if half := fields.get("half"):
            hour = hour % 12 + 12 * (half == "PM")
        dates, leeway = self._possible_dates(fields)
        for year, month, day in dates:
            try:
                moment = datetime(year, month, day, hour, minute, tzinfo=self._zone)
                if zone := fields.get("zone"):
                    moment = _in_zone(moment, zone)
            except (ValueError, KeyError):
                continue
            seconds = moment.timestamp()
            if seconds <= self.written + leeway:
                if (again := moment.replace(fold=1).timestamp()) > seconds:
                    self.repeated[seconds] = again - seconds
                return seconds
        return None

    def _possible_dates(self, fields: dict[str, str]) -> tuple[list[tuple[int, int, int]], float]:
        """The dates that `fields` may mean, latest first, and how far ahead one may lie."""
        written = datetime.fromtimestamp(self.written, UTC)
        if "day" not in fields:
            days = (written + timedelta(days=shift) for shift in (1, 0, -1, -2))
            return [(day.year, day.month, day.day) for day in days], 300
        name, day = fields["month"], int(fields["day"])
        month = int(name) if name.isdigit() else _MONTHS.index(name.lower()) + 1
        if year := fields.get("year") or fields.get("late_year"):
            return [(int(year) + 2000 * (len(year) == 2), month, day)], float("inf")
        return [(written.year + 1 - back, month, day) for back in range(9)], 2 * DAY


def from_epoch(number: float) -> float | None:
    """Seconds, from a count of seconds, milliseconds, microseconds or nanoseconds."""
    return next((number / unit for unit in (1, 1e3, 1e6, 1e9) if 1e8 < number / unit < 1e10), None)


def _in_zone(moment: datetime, zone: str) -> datetime:
    if "/" in zone:
        from zoneinfo import ZoneInfo

        return moment.replace(tzinfo=ZoneInfo(zone))
    if zone in _ZONE_HOURS:
        # CST and IST each name several zones, so the source's own zone goes first.
        own = moment if moment.tzinfo else moment.astimezone()
        offset = own.utcoffset() if own.tzname() == zone else None
        return moment.replace(tzinfo=timezone(offset or timedelta(hours=_ZONE_HOURS[zone])))
    signed = zone.lstrip("UTCGM").replace(":", "")
    offset = timedelta(hours=int(signed[1:3]), minutes=int(signed[3:] or 0))
    return moment.replace(tzinfo=timezone(-offset if signed[0] == "-" else offset))
