"""What tool results have in common: coverage, findings and a size budget."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Any, Literal, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, field_validator

from ops_common.text import clip

MAX_RESULT_BYTES = 20_000
MAX_SUMMARY_CHARACTERS = 240

Severity = Literal["critical", "warning", "info"]
GapReason = Literal["denied", "missing", "timeout", "unreadable", "partial"]


class Model(BaseModel):
    """Part of a tool result. Field names carry units, and times are aware and in UTC."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Gap(Model):
    """Something that a tool should have read, and could not or only in part."""

    what: str
    reason: GapReason
    detail: str


class Coverage(Model):
    read: list[str] = Field(default_factory=list)
    gaps: list[Gap] = Field(default_factory=list)


class Ledger:
    """Gathers a `Coverage`. The first gap in a thing is the one that is kept."""

    def __init__(self) -> None:
        self._read: dict[str, None] = {}
        self._gaps: dict[str, Gap] = {}

    @property
    def coverage(self) -> Coverage:
        return Coverage(read=list(self._read), gaps=list(self._gaps.values()))

    def include(self, read: Iterable[str] = (), gaps: Iterable[Gap] = ()) -> None:
        self._read |= dict.fromkeys(read)
        for gap in gaps:
            self._gaps.setdefault(gap.what, gap)

    def miss(self, what: str, reason: GapReason, detail: str) -> None:
        self.include(gaps=[Gap(what=what, reason=reason, detail=detail)])


class Result(Model):
    coverage: Coverage = Field(default_factory=Coverage)
    truncated: bool = False


class Finding(Model):
    summary: str
    severity: Severity
    evidence: list[str]
    next_step: str
    restart_helps: bool
    service: str | None = None
    """The service that the finding is about: the one to restart, where that helps."""
    cause: str | None = None
    """The kind of cause, such as `disk_full`, for programs that act on findings."""
    culprit: str | None = None
    """The path, port, address or other unit that the summary blames."""
    hosts: list[str] = Field(default_factory=list, exclude_if=lambda hosts: not hosts)
    """Where it was found. Only a hub with several hosts fills this in."""

    @field_validator("summary")
    @classmethod
    def _one_short_sentence(cls, summary: str) -> str:
        return clip(summary, MAX_SUMMARY_CHARACTERS)

    def amended(self, *more_evidence: str, **changes: Any) -> "Finding":
        return Finding(**dict(self) | changes | {"evidence": [*self.evidence, *more_evidence]})


R = TypeVar("R", bound=Result)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Findings of equal severity keep their order."""
    return sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity))


def fit(result: R, field: str, budget: int = MAX_RESULT_BYTES) -> R:
    """`result`, with as many leading items of the list `field` as fit in `budget` bytes."""

    def size(candidate: R) -> int:
        return len(candidate.model_dump_json().encode())

    def keeping(count: int) -> R:
        return result.model_copy(update={field: items[:count], "truncated": True})

    if size(result) <= budget:
        return result
    items = getattr(result, field)
    fitting = bisect_right(range(len(items)), budget, key=lambda count: size(keeping(count)))
    return keeping(max(fitting - 1, 0))
