from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Verdict:
    level: Literal["ok", "note", "fault"]
    text: str
    """For a note or a fault: the cause, then the fix."""


def ok(text: str) -> Verdict:
    return Verdict("ok", text)


def note(text: str) -> Verdict:
    return Verdict("note", text)


def fault(text: str) -> Verdict:
    return Verdict("fault", text)
