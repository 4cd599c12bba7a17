"""The agent's view of tools, wherever they run."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from pydantic_core import from_json, to_json

from ops_assistant.agent.events import ConfirmationAnswered, ConfirmationAsked
from ops_common.errors import UserError
from ops_common.identity import Caller

MAX_ARGUMENT_BYTES = 128_000
MAX_ARGUMENT_DEPTH = 32
MAX_NAME_CHARACTERS = 64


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


def data_in(reply: Reply) -> dict[str, Any]:
    return dict(from_json(reply.output)) if reply.structured else {"text": reply.output}


def data_of(outcome: Reply | Question) -> dict[str, Any]:
    """For a caller that has no use for a failure or a question."""
    if isinstance(outcome, Question):
        raise UserError("This tool asks a question first. Use it in a conversation.")
    if not outcome.ok:
        raise UserError(outcome.output)
    return data_in(outcome)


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


def sendable_name(name: str) -> str:
    """`name` as every model provider accepts it."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:MAX_NAME_CHARACTERS]


def check_arguments(arguments: dict[str, Any]) -> None:
    """A server drops a request that it cannot parse, and the call would wait in vain."""
    level: list[Any] = [arguments]
    for _ in range(MAX_ARGUMENT_DEPTH):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [value for values in inner for value in values if isinstance(value, dict | list)]
    if level:
        raise UserError(f"The arguments are nested more than {MAX_ARGUMENT_DEPTH} deep.")
    try:
        size = len(to_json(arguments))
    except ValueError:
        raise UserError("The arguments hold text that is not valid Unicode.") from None
    if size > MAX_ARGUMENT_BYTES:
        raise UserError(f"The arguments are larger than {MAX_ARGUMENT_BYTES:,} bytes.")


class Toolbox(Protocol):
    async def tools(self, caller: Caller, on_notice: Callable[[str], None]) -> list[Tool]:
        """The tools that `caller` may use."""

    async def invoke(self, invocation: Invocation) -> Reply | Question:
        """Run a tool. Any failure comes back as a reply that is not `ok`."""
