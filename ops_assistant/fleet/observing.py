"""Client middleware: passes the turn's id on to the server, and counts each call."""

import time
from typing import Any

import structlog
from mcp.shared._middleware import MCPMessage, SendNext

from ops_assistant import metrics
from ops_common.server import TURN_META_KEY

DECIDING_TOOLS = frozenset({"restart_service", "decide_operation"})


async def name_the_turn(message: MCPMessage[Any], call_next: SendNext) -> dict[str, Any]:
    if message.method == "tools/call":
        turn = structlog.contextvars.get_contextvars().get("turn")
        message = message.with_meta({TURN_META_KEY: turn})
    return await call_next(message)


async def count_calls(message: MCPMessage[Any], call_next: SendNext) -> dict[str, Any]:
    if message.method != "tools/call":
        return await call_next(message)
    tool, verdict, started = message.params["name"], "unanswered", time.monotonic()
    try:
        result = await call_next(message)
        verdict = "error" if result.get("isError") else "ok"
    finally:
        metrics.TOOL_SECONDS.labels(tool, verdict).observe(time.monotonic() - started)
    match result:
        case {"structuredContent": {"outcome": str(outcome)}} if tool in DECIDING_TOOLS:
            metrics.RESTARTS.labels(outcome).inc()
    return result
