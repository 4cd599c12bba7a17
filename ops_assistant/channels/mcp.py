"""The whole fleet as one MCP server at `/mcp`, for an IDE. Each call runs as the token's user."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter
from mcp import types
from mcp.server import MCPServer
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.mcpserver import RequestStateSecurity
from starlette.routing import Route

from ops_assistant.agent.events import ConfirmationAnswered, ConfirmationAsked
from ops_assistant.agent.tools import Invocation, Question, Reply, data_in
from ops_assistant.hub import Hub
from ops_common.background import in_background
from ops_common.http import guarded_app
from ops_common.identity import VIA_MCP_WITHOUT_FORMS, Caller, SigningKey
from ops_common.questions import Call, answer_in, answers_later, ask_now, can_ask, question

Progress = asyncio.Queue[tuple[float, float | None, str | None]]


def mcp_routes(hub: Hub, key: SigningKey, direct_hosts: list[str]) -> APIRouter:
    server = FleetServer(hub, key)
    app = guarded_app(server, hub.settings, f"{hub.url}/mcp", direct_hosts)

    @asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        async with server.session_manager.run():
            yield

    paths = [route.path for route in app.routes if isinstance(route, Route)]
    return APIRouter(routes=[Route(path, app) for path in paths], lifespan=lifespan)


class FleetServer(MCPServer[None]):
    def __init__(self, hub: Hub, key: SigningKey) -> None:
        # An open question lives only in its sealed state, which any replica can read.
        sealing = RequestStateSecurity(keys=[key.secret_for("mcp questions")])
        super().__init__(
            "ops-assistant",
            version=version("ops-assistant"),
            log_level=None,
            request_state_security=sealing,
        )
        self._fleet = hub.fleet

    async def list_tools(self) -> list[types.Tool]:
        return [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.parameters,
                annotations=types.ToolAnnotations(
                    read_only_hint=tool.read_only,
                    destructive_hint=not tool.read_only,
                    open_world_hint=False,
                ),
            )
            for tool in await self._fleet.tools(_caller(), lambda _: None)
        ]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Call | None = None
    ) -> types.CallToolResult | types.InputRequiredResult:
        assert context
        notices: list[str] = []
        progress = Progress()
        call = Invocation(
            replace(_caller(), via="mcp" if can_ask(context) else VIA_MCP_WITHOUT_FORMS),
            name,
            arguments,
            on_progress=lambda done, total, text, *_: progress.put_nowait((done, total, text)),
            on_notice=notices.append,
        )
        # Answers count only with the sealed state of a question: a first call can carry some too.
        if context.request_state is not None:
            asked = ConfirmationAsked.model_validate_json(context.request_state)
            call = _answering(call, asked, answer_in(context))
        async with in_background(_forward(progress, context)):
            while isinstance(outcome := await self._fleet.invoke(call), Question):
                asked = ConfirmationAsked(confirmation_id="", call_id="", **asdict(outcome))
                if answers_later(context):
                    return question(asked.summary, asked.form, asked.model_dump_json())
                answer = await ask_now(context, asked.summary, asked.form, asked.expires_at)
                call = _answering(call, asked, answer)
        return _result(outcome, notices)


def _caller() -> Caller:
    token = get_access_token()
    assert token  # No request gets this far without one.
    caller: Caller = (token.claims or {})["caller"]
    return caller


async def _forward(progress: Progress, context: Call) -> None:
    """MCP wants progress to rise with each report."""
    reached = -1.0
    while True:
        done, total, message = await progress.get()
        reached = max(done, reached + 0.01)
        await context.report_progress(reached, total, message)


def _answering(
    call: Invocation, asked: ConfirmationAsked, response: types.ElicitResult | None
) -> Invocation:
    response = response or types.ElicitResult(action="cancel")
    answered = ConfirmationAnswered(
        confirmation_id="", action=response.action, content=response.content or {}
    )
    return replace(call, answer=(asked, answered))


def _result(reply: Reply, notices: list[str]) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(text=text) for text in (reply.output, *dict.fromkeys(notices))],
        structured_content=data_in(reply) if reply.structured else None,
        is_error=not reply.ok,
    )
