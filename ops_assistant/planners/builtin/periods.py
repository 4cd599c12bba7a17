"""Finds a period, such as `30m`, "the last two hours" or 十分钟, in a question."""

import math
import re

_MINUTES_IN = {
    "s|secs?|seconds?|秒钟?": 1 / 60,
    "m|mins?|minutes?|分钟?": 1,
    "h|hrs?|hours?|小时|钟头": 60,
    "d|days?|天": 24 * 60,
    "w|weeks?|周|星期": 7 * 24 * 60,
}
_ENGLISH_NUMBERS = {
    "last": 1,
    "past": 1,
    "an": 1,
    "a": 1,
    "half an": 0.5,
    "half": 0.5,
    "few": 5,
    "one": 1,
    "two": 2,
    "three": 3,
    "four": 4,
    "five": 5,
    "six": 6,
    "ten": 10,
    "twelve": 12,
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
}
_CHINESE_DIGITS = {
    "半": 0.5,
    "两": 2,
    "几": 5,
    **dict(zip("一二三四五六七八九", range(1, 10), strict=True)),
}
_NAMED_PERIODS = {"today|overnight|last night|今天|昨晚": 24 * 60, "yesterday|昨天": 48 * 60}

_AMOUNT = (
    r"(?<![\w.-])(?![45]\d\ds)"  # "502s" are HTTP errors.
    r"(?P<digits>\d{1,6}(?:\.\d+)?)\s*"
    rf"|\b(?P<word>{'|'.join(_ENGLISH_NUMBERS)})\s+"
    rf"|(?P<chinese>[十{''.join(_CHINESE_DIGITS)}]{{1,3}})"
)
_PERIOD = re.compile(
    rf"(?:{_AMOUNT})个?(?P<unit>{'|'.join(_MINUTES_IN)})(?![a-z-])|{'|'.join(_NAMED_PERIODS)}",
    re.IGNORECASE | re.ASCII,
)


def split_period(text: str) -> tuple[int | None, str]:
    """The period in minutes, and the text without it."""
    found = _PERIOD.search(text)
    if found is None:
        return None, text
    if found["unit"]:
        minutes = _amount(found) * _look_up(_MINUTES_IN, found["unit"])
    else:
        minutes = _look_up({**_NAMED_PERIODS}, found[0])
    return max(1, math.ceil(minutes)), f"{text[: found.start()]} {text[found.end() :]}"


def _look_up(table: dict[str, float], word: str) -> float:
    return next(value for pattern, value in table.items() if re.fullmatch(pattern, word.lower()))


def _amount(found: re.Match[str]) -> float:
    if found["digits"]:
        return float(found["digits"])
    if found["word"]:
        return _ENGLISH_NUMBERS[found["word"].lower()]
    tens, ten, ones = found["chinese"].rpartition("十")
    return (10 * _CHINESE_DIGITS.get(tens, 1) if ten else 0) + _CHINESE_DIGITS.get(ones[-1:], 0)
