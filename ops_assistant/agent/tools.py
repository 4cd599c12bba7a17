"""The agent's view of tools, wherever they run."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from ops_assistant.agent.events import ConfirmationAnswered, ConfirmationAsked
from ops_common.identity import Caller


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    read_only: bool


@dataclass(frozen=True)
class Reply:
    output: str
    ok: bool
    structured: bool = False
    host: str | None = None


@dataclass(frozen=True)
class Question:
    """A tool's request for a person's answer."""

    host: str
    summary: str
    form: dict[str, Any]
    expires_at: datetime | None
    private: dict[str, Any]


def _ignore(*_: object) -> None:
    return


Run = Callable[["Invocation"], Awaitable[Reply | Question]]


class OnProgress(Protocol):
    def __call__(
        self, done: float, total: float | None, message: str | None, partial: str | None = None, /
    ) -> None: ...


@dataclass(frozen=True)
class Invocation:
    caller: Caller
    name: str
    arguments: dict[str, Any]
    answer: tuple[ConfirmationAsked, ConfirmationAnswered] | None = None
    on_progress: OnProgress = _ignore
    on_notice: Callable[[str], None] = _ignore
    nest: Callable[["Invocation", Run], Awaitable[Reply | Question]] = lambda call, run: run(call)
    """Runs a call on this one's behalf, so that it shows as a step within this one."""


class Toolbox(Protocol):
    async def tools(self, caller: Caller, on_notice: Callable[[str], None]) -> list[Tool]:
        """The tools that `caller` may use."""

    async def invoke(self, invocation: Invocation) -> Reply | Question:
        """Run a tool. Any failure comes back as a reply that is not `ok`."""
