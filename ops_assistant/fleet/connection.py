"""One MCP connection, opened when needed and opened again after it breaks."""

import asyncio
import contextvars
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import structlog
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client import Transport
from mcp.client.session import ElicitationFnT
from mcp.server import MCPServer
from pydantic import ValidationError

from ops_assistant.fairness import Shares
from ops_assistant.fleet.observing import count_calls, name_the_turn
from ops_common.errors import UserError, first_cause

START_SECONDS = 30
PROBE_SECONDS = 5
RETRY_SECONDS = 5
CALLS_PER_USER = 8

Target = StdioServerParameters | Transport | MCPServer[Any]

log = structlog.get_logger()


class Connection:
    def __init__(
        self,
        host: str,
        server: str,
        target: Callable[[], Target],
        on_question: ElicitationFnT | None = None,
        *,
        counted: bool = True,
    ) -> None:
        """Without `counted`, nothing that the server says becomes a metric's label."""
        self.host = host
        self.label = f"the {server} server on {host}"
        self.tools: dict[str, types.Tool] = {}
        """As last listed. They stay known while the server is down, so that a call says so."""
        self.shares = Shares(CALLS_PER_USER)
        self._target = target
        self._middleware = [name_the_turn, count_calls] if counted else [name_the_turn]
        self._on_question = on_question or _cancel
        self._failure = "the connection was closed."
        self._opening: asyncio.Future[Client | None] | None = None
        self._holders: dict[asyncio.Future[Client | None], asyncio.Task[None]] = {}

    @property
    def is_open(self) -> bool:
        return bool(self._opening and self._opening.done() and self._opening.result())

    def start(self) -> asyncio.Future[Client | None]:
        if self._opening is None:
            opening = self._opening = asyncio.get_running_loop().create_future()
            # An empty context: the connection outlives the turn that first needs it.
            holder = asyncio.create_task(self._hold(opening), context=contextvars.Context())
            self._holders[opening] = holder
            holder.add_done_callback(lambda _: self._forget(opening))
        return self._opening

    def reopen(self) -> None:
        """Start afresh, now that the server is known to have come or gone."""
        self._drop()
        self.start()

    async def client(self) -> Client:
        if client := await asyncio.shield(self.start()):
            return client
        raise UserError(f"Cannot reach {self.label}: {self._failure}")

    async def is_alive(self, client: Client) -> bool:
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                await self._list_tools(client)
        except (MCPError, TimeoutError, ValidationError):
            self.discard(client)
            return False
        return True

    def discard(self, client: Client) -> None:
        """Drop a broken client. The next call opens a new one."""
        opening = self._opening
        if opening and opening.done() and opening.result() is client:
            log.warning("connection lost", server=self.label)
            self._drop()

    async def close(self) -> None:
        holders = list(self._holders.values())
        for holder in holders:
            holder.cancel()
        await asyncio.gather(*holders, return_exceptions=True)

    async def _hold(self, opening: asyncio.Future[Client | None]) -> None:
        # A client must be entered and left by one task, so each has a task that only holds it.
        try:
            async with asyncio.timeout(START_SECONDS) as deadline, self._new_client() as client:
                await self._list_tools(client)
                deadline.reschedule(None)
                opening.set_result(client)
                await asyncio.Event().wait()
        except Exception as error:  # noqa: BLE001 - transports raise all kinds
            self._failure = str(first_cause(error)) or "it did not answer in time."
            log.warning("connection failed", server=self.label, problem=self._failure)
            if not opening.done():
                opening.set_result(None)
                # Until then callers fail at once, so a broken server does not slow every turn.
                await asyncio.sleep(RETRY_SECONDS)

    def _drop(self) -> None:
        if self._opening:
            self._holders[self._opening].cancel()
            self._opening = None

    def _forget(self, opening: asyncio.Future[Client | None]) -> None:
        del self._holders[opening]
        if self._opening is opening:
            self._opening = None
        if not opening.done():
            opening.set_result(None)

    async def _list_tools(self, client: Client) -> None:
        page = await client.session.list_tools()
        tools = list(page.tools)
        while page.next_cursor:
            following = types.PaginatedRequestParams(cursor=page.next_cursor)
            page = await client.session.list_tools(params=following)
            tools += page.tools
        self.tools = {tool.name: tool for tool in tools}

    def _new_client(self) -> Client:
        return Client(
            self._target(),
            client_info=types.Implementation(
                name="ops-assistant", version=version("ops-assistant")
            ),
            elicitation_callback=self._on_question,
            validate_tool_results=False,
            middleware=self._middleware,
        )


async def _cancel(*_: object, **__: object) -> types.ElicitResult:
    """Declares that the hub can ask a person. Questions themselves arrive as tool results."""
    return types.ElicitResult(action="cancel")
