"""The errors that are known by sight, the most telling first.

Most are keyed on an errno, by its name, number and text, so they hold for any language.
"""

from functools import cache
from typing import Any

from ops_common.clues.signatures.base import Signature
from ops_common.clues.signatures.host import DISTRUSTED_FILES, FILES, LIMITS, STORAGE, VAGUE
from ops_common.clues.signatures.network import LISTENING, UPSTREAM
from ops_common.clues.signatures.program import INSTALLATION, PROGRAM

SIGNATURES = (
    *STORAGE,
    *LIMITS,
    *LISTENING,
    *INSTALLATION,
    *DISTRUSTED_FILES,
    *UPSTREAM,
    *FILES,
    *PROGRAM,
    *VAGUE,
)


def signatures_in(line: str) -> list[Signature]:
    # RE2 rules out nearly all in one pass. Its idea of a word differs beyond ASCII.
    left = sorted(_sieve().Match(line) or []) if line.isascii() else range(len(SIGNATURES))
    return [SIGNATURES[at] for at in left if SIGNATURES[at].regex.search(line)]


@cache
def _sieve() -> Any:
    import re2

    options = re2.Options()
    options.case_sensitive = options.log_errors = False
    sieve = re2.Set.SearchSet(options)
    for signature in SIGNATURES:
        try:
            sieve.Add(signature.pattern)
        except re2.error:  # It looks around, which RE2 cannot, so every line is tried.
            sieve.Add("")
    sieve.Compile()
    return sieve
