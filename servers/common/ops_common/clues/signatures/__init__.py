"""The errors that are known by sight, the most telling first.

Most are keyed on an errno, by its name, number and text, so they hold for any language.
"""

from ops_common.clues.signatures.host import FILES, LIMITS, STORAGE, VAGUE
from ops_common.clues.signatures.network import LISTENING, UPSTREAM
from ops_common.clues.signatures.program import INSTALLATION, PROGRAM

SIGNATURES = (*STORAGE, *LIMITS, *LISTENING, *INSTALLATION, *UPSTREAM, *FILES, *PROGRAM, *VAGUE)
