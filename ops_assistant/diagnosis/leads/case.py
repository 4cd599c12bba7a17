from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from ops_assistant.diagnosis.facts import Health
from ops_assistant.diagnosis.investigation import Investigation
from ops_common.clues import VERBS
from ops_common.results import Finding


@dataclass(frozen=True)
class Case:
    """The service that a lead is followed for."""

    investigation: Investigation
    health: Health
    explain_other: Callable[[str], Awaitable[list[Finding]]]
    """Another service's findings. None for one that is already part of this chain."""

    @property
    def is_up(self) -> bool:
        return self.health.condition == "up"

    @property
    def gave_up(self) -> bool:
        """Whether it is down, and stays down until someone starts it."""
        return self.health.state in ("failed", "stopped")

    def sandbox(self, *names: str) -> str:
        """Those of the directives `names` that its unit turns on."""
        directives = self.health.directives
        in_force = (it for it in names if directives.get(it, "no") not in ("no", "false", "0", ""))
        return " and ".join(f"{name}={directives[name]}" for name in in_force)

    def because(self, finding: Finding, reason: str, *evidence: str, **changes: Any) -> Finding:
        """`finding`, with a sharper reason and more evidence."""
        verb = VERBS.get(self.health.condition, "is down")
        summary = f"{self.health.name} {verb} because {reason.removesuffix('.')}."
        return finding.amended(*evidence, summary=summary, **changes)


def confirmed(finding: Finding) -> Finding:
    """An error that was logged only once matters when the facts bear it out."""
    return finding.amended(severity="warning") if finding.severity == "info" else finding
