"""A restart on several hosts: one confirmation, then batch by batch.

The hub holds no state of its own for this. Each host's gate asks its own question, which is good
once and for one running instance, and the one confirmation carries them all.
"""

from ops_assistant.fleet.rolling.proposal import RESTART, propose, sole_holder
from ops_assistant.fleet.rolling.roll import Roll
from ops_assistant.fleet.rolling.steps import ROLLING

__all__ = ["RESTART", "ROLLING", "Roll", "propose", "sole_holder"]
