"""The MCP server that the three tool sets register on.

It identifies each caller, checks the right to read, and rejects unknown arguments.
"""

import inspect
import os
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from contextvars import ContextVar
from functools import cached_property
from importlib.metadata import version
from typing import Any, TypeVar

import anyio
import structlog
from mcp import MCPError
from mcp.server import CacheHint, MCPServer
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context, RequestStateSecurity
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.request_state import AESGCMRequestStateCodec
from mcp.types import (
    INVALID_REQUEST,
    CallToolResult,
    InputRequiredResult,
    TextContent,
    Tool,
    ToolAnnotations,
)
from mcp.types.methods import CacheableMethod
from pydantic import ValidationError
from pydantic_core import to_json

from ops_common.access import Access, AccessDeniedError, Request
from ops_common.errors import NotHereError, UserError
from ops_common.identity import TOKEN_META_KEY, Caller, vouched_for
from ops_common.output_schemas import flattened
from ops_common.results import Model
from ops_common.secrets import stored_secret
from ops_common.settings import Settings
from ops_common.settings.access import Right
from ops_common.text import clip

# Tells the hub which right a tool needs, so that it can hide what a user may not use.
RIGHT_META_KEY = "ops-assistant/right"
# On a question: the operation that it is about, and when it expires.
OPERATION_META_KEY = "ops-assistant/operation"
# On a result: this host's clock when the call came in and when it was answered.
CLOCK_META_KEY = "ops-assistant/clock"
# On a tool error: `denied`, `missing` or `failed`, so that the hub need not read the text.
FAILURE_META_KEY = "ops-assistant/failure"
TURN_META_KEY = "ops-assistant/turn"
MAX_MESSAGE_BYTES = 1_000_000
MAX_ECHO_CHARACTERS = 200

Function = TypeVar("Function", bound=Callable[..., Any])

_caller: ContextVar[Caller] = ContextVar("caller")

log = structlog.get_logger()

# These are the same for every caller, and change only with the program.
_LISTS: tuple[CacheableMethod, ...] = (
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
)
_READS_DATA = frozenset({"resources/read", "completion/complete"})


class Readable(Model):
    services: list[str]


def current_caller() -> Caller:
    return _caller.get()


class Server(MCPServer[None]):
    def __init__(
        self, settings: Settings, *, owner: Caller | None = None, hub_key: str | None = None
    ) -> None:
        """`owner` is whom a request with no token comes from. Without one, tokens are a must."""
        super().__init__(
            "ops-assistant",
            version=version("ops-assistant"),
            log_level=None,
            lifespan=Server._run_lifespans,
            middleware=[self._identify],
            cache_hints=dict.fromkeys(_LISTS, CacheHint(ttl_ms=300_000, scope="public")),
            request_state_security=RequestStateSecurity(codec=_StoredKeyCodec(settings)),
        )
        self.config = settings
        self.access = Access(settings)
        self.hub_key = hub_key or settings.auth.hub_key
        self.lifespans: list[Callable[[], AbstractAsyncContextManager[object]]] = []
        """Entered while the server runs: connections, samplers and other background work."""
        self._owner = owner
        self._unlisted: set[str] = set()
        self.unlisted_tool(self.check_read_access)

    def read_tool(self, function: Function) -> Function:
        """Register a tool that changes nothing. Its docstring is its description."""
        annotations = ToolAnnotations(read_only_hint=True, open_world_hint=False)
        return self._register(function, "read", annotations)

    def restart_tool(self, function: Function) -> Function:
        """Register a tool that disrupts a service. It checks the caller's rights itself."""
        annotations = ToolAnnotations(
            read_only_hint=False,
            destructive_hint=True,
            idempotent_hint=False,
            open_world_hint=False,
        )
        return self._register(function, "restart", annotations)

    def unlisted_tool(self, function: Function) -> Function:
        """Register a tool for the hub's own pages, which no model is told of.

        Anyone can still call it by name, so it checks the caller's rights itself.
        """
        self._unlisted.add(function.__name__)
        self.add_tool(function)
        return function

    async def list_tools(self) -> list[Tool]:
        tools = [tool for tool in await super().list_tools() if tool.name not in self._unlisted]
        for tool in tools:
            tool.output_schema = tool.output_schema and flattened(tool.output_schema)
        return tools

    def may_read(self, service: str) -> bool:
        return self.access.allows(self._reading(service))

    def require_read(self, service: str | None = None) -> None:
        self.access.require(self._reading(service))

    async def check_read_access(self, services: list[str]) -> Readable:
        """For a hub that shows one person what it has read for another."""
        self.require_read()
        host = self.config.host_name
        return Readable(services=self.access.readable(current_caller(), host, services))

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        received = time.time()
        try:
            self._admit(name, arguments)
            result = await super().call_tool(name, arguments, context)
        except UserError as error:
            result = _refusal(error)
        except ToolError as error:
            if isinstance(error.__cause__, UserError):
                result = _refusal(error.__cause__)
            elif type(error) is ToolError and isinstance(error.__cause__, ValidationError):
                raise ToolError(_explain_arguments(name, error.__cause__)) from None
            else:
                raise
        if isinstance(result, CallToolResult) and result.structured_content is not None:
            # The SDK indents its text copy, which costs a model a third more tokens.
            result.content = [TextContent(text=to_json(result.structured_content).decode())]
        result.meta = (result.meta or {}) | {CLOCK_META_KEY: [received, time.time()]}
        return result

    async def run_lifespans_alone(self) -> None:
        """Run with no transport, where a lifespan brings the requests."""
        async with self._run_lifespans(self):
            await anyio.sleep_forever()

    def _register(self, function: Function, right: Right, annotations: ToolAnnotations) -> Function:
        description = " ".join((inspect.getdoc(function) or "").split())
        self.add_tool(
            function, description=description, annotations=annotations, meta={RIGHT_META_KEY: right}
        )
        return function

    def _reading(self, service: str | None) -> Request:
        return Request(current_caller(), "read", self.config.host_name, service)

    def _admit(self, name: str, arguments: dict[str, Any]) -> None:
        tool = self._tool_manager.get_tool(name)
        if tool is None:
            raise UserError(f"Unknown tool: {clip(name, MAX_ECHO_CHARACTERS)}")
        log.info("tool called", tool=name)
        known = tool.parameters.get("properties", {})
        if unknown := arguments.keys() - known:
            names = clip(", ".join(map(repr, sorted(unknown))), MAX_ECHO_CHARACTERS)
            raise UserError(
                f"{name} has no argument {names}. It takes: {', '.join(known) or 'no arguments'}."
            )
        if tool.annotations and tool.annotations.read_only_hint:
            self.require_read()

    async def _identify(
        self, ctx: ServerRequestContext[Any, Any], call_next: CallNext
    ) -> HandlerResult:
        if ctx.method != "tools/call" and ctx.method not in _READS_DATA:
            return await call_next(ctx)
        try:
            _caller.set(self._caller_of(ctx))
            if ctx.method in _READS_DATA:
                self.require_read()
        except UserError as error:
            # A clock that is far off is one reason to refuse a token.
            clock = {CLOCK_META_KEY: [time.time()] * 2}
            raise MCPError(INVALID_REQUEST, str(error), clock) from None
        turn = str((ctx.meta or {}).get(TURN_META_KEY, ""))[:40]
        with structlog.contextvars.bound_contextvars(turn=turn, user=current_caller().user):
            return await call_next(ctx)

    def _caller_of(self, ctx: ServerRequestContext[Any, Any]) -> Caller:
        if (token := (ctx.meta or {}).get(TOKEN_META_KEY)) is not None:
            return vouched_for(str(token), self.hub_key, self.config.host_name)
        if (bearer := get_access_token()) and bearer.claims:
            caller: Caller = bearer.claims["caller"]
            return caller
        if self._owner is None:
            raise UserError("This server answers only requests that carry a token.")
        return self._owner

    @staticmethod
    @asynccontextmanager
    async def _run_lifespans(server: MCPServer[None]) -> AsyncIterator[None]:
        assert isinstance(server, Server)
        async with AsyncExitStack() as stack:
            for lifespan in server.lifespans:
                await stack.enter_async_context(lifespan())
            yield


class _StoredKeyCodec:
    """Seals open questions with a key on disk, so that they outlive the process that asked."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def _codec(self) -> AESGCMRequestStateCodec:
        # One for each account, since several may share the folder.
        key = stored_secret(self._settings.state_file(f"questions-{os.geteuid()}.key", "service"))
        return AESGCMRequestStateCodec([key])

    def seal(self, payload: bytes) -> str:
        return self._codec.seal(payload)

    def unseal(self, token: str) -> bytes:
        return self._codec.unseal(token)


def _refusal(error: UserError) -> CallToolResult:
    kinds = {AccessDeniedError: "denied", NotHereError: "missing"}
    failure = next((kinds[kind] for kind in kinds if isinstance(error, kind)), "failed")
    return CallToolResult(
        content=[TextContent(text=str(error))], is_error=True, _meta={FAILURE_META_KEY: failure}
    )


def _explain_arguments(tool: str, error: ValidationError) -> str:
    problems = (f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors())
    return f"Bad arguments for {tool}. {'; '.join(problems)}."
