"""Asking a person through an MCP client."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Protocol

import anyio
from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

QUESTION_KEY = "confirm"
YES_OR_NO = {
    "type": "object",
    "properties": {"confirm": {"type": "boolean", "title": "Go ahead"}},
    "required": ["confirm"],
}

Call = Context[None, Any]


class Answer(Protocol):
    @property
    def action(self) -> str: ...

    @property
    def content(self) -> Mapping[str, Any] | None: ...


def is_yes(answer: Answer | None, form: dict[str, Any] = YES_OR_NO) -> bool:
    """Only `confirm: true` is, unless another vendor's form does not ask for that."""
    if answer is None or answer.action != "accept":
        return False
    match form:
        case {"properties": {"confirm": {"type": "boolean"}}}:
            return (answer.content or {}).get("confirm") is True
        case _:
            return True


def answers_later(ctx: Call) -> bool:
    """Since 2026-07-28, a question ends the call, and the client calls again with the answer."""
    return ctx.protocol_version in MODERN_PROTOCOL_VERSIONS


def can_ask(ctx: Call) -> bool:
    offer = ctx.client_capabilities and ctx.client_capabilities.elicitation
    shows_forms = bool(offer and (offer.form is not None or offer.url is None))
    return shows_forms and (answers_later(ctx) or ctx.session.can_send_request)


def question(
    message: str, form: dict[str, Any], state: str, meta: dict[str, Any] | None = None
) -> InputRequiredResult:
    request = ElicitRequest(params=ElicitRequestFormParams(message=message, requested_schema=form))
    return InputRequiredResult(
        input_requests={QUESTION_KEY: request}, request_state=state, _meta=meta
    )


def answer_in(ctx: Call) -> ElicitResult | None:
    answer = (ctx.input_responses or {}).get(QUESTION_KEY)
    return answer if isinstance(answer, ElicitResult) else None


async def ask_now(
    ctx: Call, message: str, form: dict[str, Any], expires_at: datetime | None
) -> ElicitResult | None:
    """Ask a client that answers within the same call."""
    seconds = (expires_at - datetime.now(UTC)).total_seconds() + 0.1 if expires_at else None
    with anyio.move_on_after(seconds), suppress(MCPError, ValidationError):
        answer: ElicitResult = await ctx.session.elicit_form(
            message, form, ctx.request_context.request_id
        )
        return answer
    return None
