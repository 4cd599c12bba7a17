"""What a known error looks like, and what it means."""

import errno
import os
import re
from dataclasses import dataclass
from functools import cached_property

from ops_common.clues import culprits
from ops_common.clues.culprits import Finder


@dataclass(frozen=True)
class Signature:
    cause: str
    pattern: str
    reason: str
    """Completes "api fails because". `{culprit|stand-in}` is the culprit, if one is found."""
    next_step: str
    find_culprit: Finder = culprits.nothing
    context: str = ""
    """A pattern that the lines around it must match too."""
    quote: bool = False
    """Whether the message says more than the reason does."""
    fatal_only: bool = False
    """Healthy programs log it too, about their clients' mistakes."""
    restart_helps: bool = False
    """Unless it struck during start-up."""

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.IGNORECASE)

    def reason_with(self, culprit: str | None) -> str:
        return re.sub(r"\{culprit\|([^}]*)\}", lambda slot: culprit or slot[1], self.reason)


def errnos(names: str, *other_wordings: str) -> str:
    patterns = list(other_wordings)
    for name in names.split():
        number = getattr(errno, name)
        patterns += [
            rf"(?-i:\b{name}\b)|{re.escape(os.strerror(number))}",
            rf"\b(?:errno|os error)\"?[ =:]{{1,3}}-?{number}\b|\({number}: ",
        ]
    return "|".join(patterns)


DENIED = errnos("EACCES EPERM", "AccessDeniedException|UnauthorizedAccessException")
