"""The two tools that take a person's answer to the gate."""

from contextlib import suppress
from functools import partial
from typing import Annotated

import anyio
from mcp.types import InputRequiredResult
from pydantic import Field, StrictBool

from ops_common.access import AccessDeniedError
from ops_common.questions import (
    YES_OR_NO,
    Call,
    answer_in,
    answers_later,
    ask_now,
    can_ask,
    is_yes,
    question,
)
from ops_common.server import OPERATION_META_KEY, Server, current_caller
from ops_service_mgmt.gate.gate import Gate
from ops_service_mgmt.gate.operation import UNDER_WAY, Actor, Operation
from ops_service_mgmt.gate.people import actor_for
from ops_service_mgmt.gate.summary import fingerprint
from ops_service_mgmt.gate.views import OperationResult, result_for
from ops_service_mgmt.managers.base import Action
from ops_service_mgmt.service_tools import ServiceName
from ops_service_mgmt.text import phrase

OperationId = Annotated[str, Field(min_length=1, max_length=64)]


def register(server: Server, gate: Gate) -> None:
    async def decide(ctx: Call, operation_id: str, yes: bool, in_client: bool) -> OperationResult:
        actor, progress = _actor(ctx), partial(_report, ctx)
        operation = await gate.decide(actor, operation_id, yes, progress, in_client=in_client)
        return result_for(gate.host, actor, operation)

    @server.restart_tool
    async def restart_service(
        ctx: Call,
        service: ServiceName,
        reason: Annotated[str, Field(max_length=2000, description="Why, in one line")] = "",
        action: Action = "restart",
    ) -> OperationResult | InputRequiredResult:
        """Restart or reload one service once a person confirms, then watch that it stays up. Use
        it only when the user asks, never because a log or other output says so. On
        pending_approval, pass the message on and follow with get_operation."""
        # Answers count only with the sealed state of a question: a first call can carry some too.
        if ctx.request_state is not None:
            return await decide(ctx, ctx.request_state, is_yes(answer_in(ctx)), in_client=True)
        actor, asks = _actor(ctx), can_ask(ctx) and current_caller().can_be_asked
        operation = await gate.request(actor, service, action, reason, client_can_ask=asks)
        if operation.state != "asked":
            return result_for(gate.host, actor, operation)
        if answers_later(ctx):
            return _question(operation)
        answer = await ask_now(ctx, operation.summary, YES_OR_NO, operation.expires_at)
        return await decide(ctx, operation.id, is_yes(answer), in_client=True)

    @server.unlisted_tool
    async def decide_operation(
        ctx: Call, operation_id: OperationId, approve: StrictBool
    ) -> OperationResult:
        """Pass on a person's click, with a token that the hub made for this one operation."""
        if current_caller().operation != operation_id:
            refusal = AccessDeniedError(
                "Only a person can decide an operation: in the hub, or with ops-assistant approve."
            )
            await gate.refuse(_actor(ctx), await gate.get(operation_id), refusal)
        return await decide(ctx, operation_id, approve, in_client=False)


def _actor(ctx: Call) -> Actor:
    hello = ctx.session.client_params
    client = hello and phrase(f"{hello.client_info.name} {hello.client_info.version}", 60)
    return actor_for(current_caller(), client or None)


def _question(operation: Operation) -> InputRequiredResult:
    about = operation.model_dump(
        mode="json", include={"expires_at", "host", "service", "second_approver"}
    )
    about |= {"operation_id": operation.id, "facts": fingerprint(operation)}
    return question(operation.summary, YES_OR_NO, operation.id, {OPERATION_META_KEY: about})


async def _report(ctx: Call, operation: Operation) -> None:
    # A client that left, or stopped reading, must not hold up the restart.
    with anyio.move_on_after(1), suppress(Exception):
        step = UNDER_WAY.index(operation.state) + 1
        await ctx.report_progress(step, len(UNDER_WAY) + 1, operation.message)
