"""Masks passwords, tokens and keys before text leaves the host."""

import re
import shlex
from collections.abc import Sequence

MASK = "[masked]"

_SECRET = re.compile(
    r"(?P<lead>(?:password|passwd|secret|token|api[_-]?key)[\"']?\s*[=:]\s*[\"']?|bearer\s+)"
    r"[^\s\"'&,;]+",
    re.IGNORECASE,
)


def mask(text: str) -> str:
    return _SECRET.sub(rf"\g<lead>{MASK}", text)


def mask_command(arguments: Sequence[str]) -> str:
    """A command line as one masked string."""
    return mask(shlex.join(arguments))
