"""Lines made of named fields: JSON and logfmt."""

import re
from typing import Any

from pydantic_core import from_json

from ops_common.regexes import run_of
from ops_logs.levels import LEVEL_LETTERS, LEVEL_NAMES, SYSLOG_LEVELS, Level, status_level
from ops_logs.stamps import STAMPS, Clock, from_epoch

Fields = dict[str, Any]

_TIME_KEYS = (
    *("time", "timestamp", "ts", "@timestamp", "t", "@t", "asctime", "datetime", "date"),
    *("Timestamp", "Time", "time_iso8601", "time_local", "timeMillis", "instant", "created"),
    *("start_time", "StartUTC", "eventTime", "__REALTIME_TIMESTAMP"),
)
_LEVEL_KEYS = (
    *("level_name", "levelname", "level", "severity", "lvl", "log.level", "@l", "@level", "s"),
    *("LogLevel", "Level", "loglevel", "log_level", "error_severity", "SeverityText", "PRIORITY"),
)
_STATUS_KEYS = ("status", "status_code", "statusCode", "DownstreamStatus")
_MESSAGE_KEYS = (
    *("msg", "message", "event", "@mt", "@m", "@message", "Message", "MESSAGE", "MessageTemplate"),
    *("short_message", "log", "Body", "request", "path", "uri"),
)
_CAUSE_KEYS = ("error", "err", "exception", "exc_info", "error.message", "@x", "Exception")
# Where a field is an object, this is the part of it that counts.
_INNER_KEYS = ("$date", "epochSecond", "timestamp", "date", "message", "name", "level")

_IN_QUOTES = run_of(r'[^"\\]++|\\.')
_LOGFMT_PAIR = re.compile(rf'(?<!\S)([\w.@-]+)=(?:"({_IN_QUOTES}|)"|(\S*))')
# JSON may follow a short prefix, such as Compose's `web-1  | `.
_START = re.compile(
    rb'(?:[\w.-]++ ++\| |@cee: ?)?(?=\{ ?")|(?P<logfmt>[\w.@-]++=(?:"[^"]*+"|[^\s"]*+) [\w.@-]++=)'
)


def read_fields(line: bytes) -> Fields | None:
    start = _START.match(line)
    if start is None:
        return None
    if start["logfmt"]:
        pairs = _LOGFMT_PAIR.findall(line.decode(errors="replace"))
        return {key: quoted or bare for key, quoted, bare in reversed(pairs)}
    try:
        # A line that is cut off still has its first fields.
        text = line[start.end() :].decode(errors="replace")
        fields: Fields = from_json(text, allow_partial="trailing-strings")
    except ValueError:
        return None
    return fields


def time_of(fields: Fields, clock: Clock) -> float | None:
    for key in _TIME_KEYS:
        if key in fields and (time := _read_time(_plain(fields[key]), clock)) is not None:
            return time
    return None


def level_of(fields: Fields) -> Level | None:
    for key in _LEVEL_KEYS:
        if key in fields and (level := _read_level(str(_plain(fields[key])).encode())):
            return level
    status = str(_first(fields, _STATUS_KEYS))
    if len(status) == 3 and status.isdecimal():
        return status_level(int(status))
    if isinstance(fields.get("log"), dict):
        return level_of(fields["log"])
    return Level.INFO if "@t" in fields else None  # Serilog leaves out its default.


def message_of(fields: Fields) -> bytes | None:
    """The message and the error that came with it, without the other fields."""
    message, cause = _first(fields, _MESSAGE_KEYS), _first(fields, _CAUSE_KEYS)
    if isinstance(cause, str) and cause != message:
        joint = "\n" if "\n" in cause else ": "
        message = f"{message}{joint}{cause}" if message else cause
    return None if message is None else str(message).encode()


def _first(fields: Fields, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if value := fields.get(key):
            return _plain(value)
    return None


def _plain(value: Any) -> Any:
    return _first(value, _INNER_KEYS) if isinstance(value, dict) else value


def _read_time(value: object, clock: Clock) -> float | None:
    if isinstance(value, str):
        text = value.encode().removeprefix(b"[")
        for stamp in STAMPS:
            if found := stamp.pattern.match(text):
                return clock.read(found)
    return from_epoch(value) if isinstance(value, int | float) and value < 1e20 else None


def _read_level(value: bytes) -> Level | None:
    if not (value.isdigit() and len(value) <= 3):
        return LEVEL_NAMES.get(value.lower()) or LEVEL_LETTERS.get(value)
    number = int(value)
    if number < len(SYSLOG_LEVELS):
        return SYSLOG_LEVELS[number]
    # Monolog counts in hundreds from debug; Pino and Bunyan count in tens from trace.
    step = number // 100 if number >= 100 else number // 10 - 1
    return Level(min(max(step, Level.DEBUG), Level.CRITICAL))
