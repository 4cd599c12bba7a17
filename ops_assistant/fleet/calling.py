"""One tool call on one connection: the agent's types in, MCP on the wire, and back."""

import math
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, cast

from mcp import Client, MCPError, types
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError
from pydantic_core import to_json

from ops_assistant.agent.events import ConfirmationAnswered
from ops_assistant.agent.tools import Invocation, Question, Reply
from ops_assistant.fleet.connection import Connection
from ops_common.errors import UserError
from ops_common.identity import TOKEN_META_KEY, SigningKey
from ops_common.server import (
    CLOCK_META_KEY,
    FAILURE_META_KEY,
    OPERATION_META_KEY,
)
from ops_common.text import clip

READ_SECONDS = 60
# systemd allows 90 s to stop a unit and 90 s to start it, and then it is watched.
ACTION_SECONDS = 600
CLOCK_TOLERANCE_SECONDS = 2
MAX_ANSWER_BYTES = 4_000_000
# Each report is a stored event. Past these first ones, a call gets one more each second.
FREE_REPORTS = 50
MAX_REPORT_CHARACTERS = 500

Reason = Literal["unreachable", "timeout", "lost", "denied", "failed", "unsupported", "missing"]


@dataclass(frozen=True)
class Failure(Reply):
    reason: Reason = "failed"
    """`unreachable` means that the call was never sent, and `lost` that its end is unknown."""


def failed(host: str, reason: Reason, text: str) -> Failure:
    return Failure(text, ok=False, host=host, reason=reason)


def is_read_only(tool: types.Tool) -> bool:
    return bool(tool.annotations and tool.annotations.read_only_hint)


async def call(
    connection: Connection,
    invocation: Invocation,
    key: SigningKey,
    on_clock: Callable[[int], None],
    *,
    repeatable: bool,
) -> Reply | Question:
    """`on_clock` is told how many seconds the host's clock is ahead."""
    # A confirmed action does not queue: its confirmation would expire.
    async with connection.shares.of(invocation.caller.user) if repeatable else nullcontext():
        return await _call(connection, invocation, key, on_clock, repeatable)


async def _call(
    connection: Connection,
    invocation: Invocation,
    key: SigningKey,
    on_clock: Callable[[int], None],
    repeatable: bool,
) -> Reply | Question:
    host = connection.host
    restarted = f"The connection to {connection.label} was down, and was opened again."
    seconds = READ_SECONDS if repeatable else ACTION_SECONDS
    for _attempt in range(2 if repeatable else 1):
        try:
            # An action is sent at most once, so find out beforehand whether anyone is listening.
            if not repeatable and not await connection.is_alive(await connection.client()):
                invocation.on_notice(restarted)
            client = await connection.client()
        except UserError as error:
            return failed(host, "unreachable", str(error))
        meta = {TOKEN_META_KEY: key.vouch_for(invocation.caller, host)}
        sent = time.time()
        try:
            result = await send(client, invocation, meta, seconds)
            _read_clock(result.meta, sent, on_clock)
            return _translate(result, host)
        except ConnectionClosedError:
            connection.discard(client)
            invocation.on_notice(restarted)
        except RequestTimeoutError:
            await connection.is_alive(client)
            return failed(host, "timeout", f"No answer from {connection.label} within {seconds} s.")
        except (UserError, MCPError) as error:
            _read_clock(getattr(error, "data", None), sent, on_clock)
            return failed(host, "failed", str(error))
    advice = "Try again." if repeatable else "Check the service before you try again."
    return failed(host, "lost", f"Lost {connection.label} during the call. {advice}")


def _read_clock(meta: object, sent: float, on_clock: Callable[[int], None]) -> None:
    """As NTP does. What the time on the wire could explain is no offset."""
    match meta.get(CLOCK_META_KEY) if isinstance(meta, dict) else None:
        case [float(received), float(answered)]:
            there, back = received - sent, answered - time.time()
            offset, doubt = (there + back) / 2, (there - back) / 2
            on_clock(round(offset) if abs(offset) - doubt > CLOCK_TOLERANCE_SECONDS else 0)


async def send(
    client: Client, invocation: Invocation, meta: dict[str, str], seconds: float | None
) -> types.CallToolResult | types.InputRequiredResult:
    started, reports = time.monotonic(), 0

    async def on_progress(progress: float, total: float | None, message: str | None) -> None:
        nonlocal reports
        is_number = math.isfinite(progress)
        if is_number and reports < FREE_REPORTS + time.monotonic() - started:
            reports += 1
            invocation.on_progress(
                progress, total, message and clip(message, MAX_REPORT_CHARACTERS)
            )

    responses: types.InputResponses | None = None
    state = None
    if invocation.answer:
        asked, answered = invocation.answer
        responses, state = {asked.private["key"]: response_from(answered)}, asked.private["state"]
    result = await client.session.call_tool(
        invocation.name,
        invocation.arguments,
        seconds,
        on_progress,
        input_responses=responses,
        request_state=state,
        meta=cast("types.RequestParamsMeta", meta),
        allow_input_required=True,
    )
    if len(to_json(result)) > MAX_ANSWER_BYTES:
        raise UserError(f"The result is larger than {MAX_ANSWER_BYTES:,} bytes. Narrow the call.")
    return result


def response_from(answered: ConfirmationAnswered) -> types.ElicitResult:
    content = answered.content if answered.action == "accept" else None
    return types.ElicitResult(action=answered.action, content=content)


def _translate(
    result: types.CallToolResult | types.InputRequiredResult, host: str
) -> Reply | Question:
    if isinstance(result, types.InputRequiredResult):
        return question_in(result, host)
    if isinstance(result.structured_content, dict) and not result.is_error:
        output = to_json(result.structured_content).decode()
        if '"host' in output:
            output = to_json(_attributed(result.structured_content, host)).decode()
        return Reply(output, ok=True, structured=True, host=host)
    texts = (block.text for block in result.content if isinstance(block, types.TextContent))
    if not result.is_error:
        return Reply("\n".join(texts), ok=True, host=host)
    failure = (result.meta or {}).get(FAILURE_META_KEY)
    return failed(host, failure if failure in ("denied", "missing") else "failed", "\n".join(texts))


def _attributed(value: Any, host: str) -> Any:
    """Only the connection says where data is from, so that no host can pose as another."""
    if isinstance(value, list):
        return [_attributed(item, host) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: host if key == "host" else _attributed(inner, host)
        for key, inner in value.items()
        if key not in ("hosts", "host_count")
    }


def question_in(result: types.InputRequiredResult, host: str) -> Question:
    match list((result.input_requests or {}).items()):
        case [(key, types.ElicitRequest(params=types.ElicitRequestFormParams() as form))]:
            operation: dict[str, Any] = (result.meta or {}).get(OPERATION_META_KEY, {})
            expiry = operation.get("expires_at")
            return Question(
                host=host,
                summary=form.message,
                form=form.requested_schema,
                expires_at=datetime.fromisoformat(expiry) if expiry else None,
                private={"key": key, "state": result.request_state, "operation": operation},
            )
        case _:
            raise UserError("The tool asked for input other than one form, which is not supported.")
