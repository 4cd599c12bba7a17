"""Adds other servers to a toolbox. They know nothing of our users, so the hub guards them."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime

import structlog
from pydantic_core import to_json

from ops_assistant.agent.lookup import look_up, lookup_tool
from ops_assistant.agent.tools import Invocation, Question, Reply, Tool, Toolbox
from ops_assistant.fleet.others.calls import answer_deadline
from ops_assistant.fleet.others.server import SEPARATOR, VendorServer
from ops_common.access import Access, Request
from ops_common.errors import UserError
from ops_common.identity import Caller
from ops_common.questions import YES_OR_NO, is_yes
from ops_common.text import printable

MAX_CONFIRMED_CHARACTERS = 2_500
OURS = {"asked_by": "hub"}

log = structlog.get_logger()


class WithOtherServers:
    """Each server shows as one tool that looks up the rest.

    So a server starts only when a question needs it, and one that is down delays no other turn.
    """

    def __init__(self, toolbox: Toolbox, access: Access) -> None:
        self._toolbox = toolbox
        self._access = access
        self._servers: dict[str, VendorServer] = {}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await asyncio.gather(*(server.close() for server in self._servers.values()))

    async def tools(self, caller: Caller, on_notice: Callable[[str], None]) -> list[Tool]:
        await self._follow_settings()
        lookups = [
            lookup_tool(
                _lookup_name(name),
                f"Look up the tools of {name}, then call them. {server.settings.description}",
            )
            for name, server in self._servers.items()
            if self._kinds_allowed(caller, server)
        ]
        return [*await self._toolbox.tools(caller, on_notice), *lookups]

    async def invoke(self, invocation: Invocation) -> Reply | Question:
        await self._follow_settings()
        for name, server in self._servers.items():
            if invocation.name == _lookup_name(name):
                act = self._look_up
            elif invocation.name.startswith(name + SEPARATOR):
                act = self._call
            else:
                continue
            try:
                if not self._kinds_allowed(invocation.caller, server):
                    self._access.require(self._request(invocation.caller, server, read_only=True))
                return replace(await act(server, invocation), host=name)
            except UserError as error:
                return Reply(str(error), ok=False, host=name)
        return await self._toolbox.invoke(invocation)

    async def _look_up(self, server: VendorServer, invocation: Invocation) -> Reply | Question:
        kinds = self._kinds_allowed(invocation.caller, server)
        tools = (await _tools_of(server, invocation)).values()
        return look_up([tool for tool in tools if tool.read_only in kinds], invocation.arguments)

    async def _call(self, server: VendorServer, invocation: Invocation) -> Reply | Question:
        asked, answered = invocation.answer or (None, None)
        if asked and asked.expires_at and asked.expires_at < datetime.now(UTC):
            raise UserError("Not run: the question had expired. Ask again if you still want it.")
        if asked and asked.private == OURS:
            if not is_yes(answered):
                raise UserError("Not run: the person did not confirm it.")
            invocation = replace(invocation, answer=None)
        tools = await _tools_of(server, invocation)
        name = next((name for name, tool in tools.items() if tool.name == invocation.name), None)
        if name is None:
            raise UserError(f"There is no {invocation.name}. Call {_lookup_name(server.name)}.")
        read_only = tools[name].read_only
        self._access.require(self._request(invocation.caller, server, read_only=read_only))
        if not read_only:
            if asked is None:
                return _confirmation(server, name, invocation)
            log.info("confirmed call", server=server.name, tool=name, via=invocation.caller.via)
        return await server.call(replace(invocation, name=name), read_only=read_only)

    def _kinds_allowed(self, caller: Caller, server: VendorServer) -> list[bool]:
        """The values of `read_only` that a tool may have for `caller` to use it."""
        return [
            read_only
            for read_only in (True, False)
            if self._access.allows(self._request(caller, server, read_only=read_only))
        ]

    def _request(self, caller: Caller, server: VendorServer, *, read_only: bool) -> Request:
        host = self._access.settings().host_name
        return Request(caller, "query" if read_only else "change", host, server.name)

    async def _follow_settings(self) -> None:
        settings, before = self._access.settings(), self._servers
        folder = settings.path.parent if settings.path else None
        self._servers = {
            name: before[name]
            if name in before and before[name].settings == wanted
            else VendorServer(name, wanted, settings.host_name, folder)
            for name, wanted in settings.other_servers.items()
        }
        for gone in set(before.values()) - set(self._servers.values()):
            await gone.close()


def _lookup_name(server: str) -> str:
    return f"find_{server}_tools"


async def _tools_of(server: VendorServer, invocation: Invocation) -> dict[str, Tool]:
    try:
        return await server.tools()
    except UserError as error:
        invocation.on_notice(str(error))
        raise


def _confirmation(server: VendorServer, tool: str, invocation: Invocation) -> Question:
    # In full and on one line: what is confirmed is what runs, and no argument can pose as a fact.
    call = printable(f"{tool!a} with {to_json(invocation.arguments).decode()}")
    if len(call) > MAX_CONFIRMED_CHARACTERS:
        raise UserError(
            f"Not run: a person must read the call, and it is over {MAX_CONFIRMED_CHARACTERS:,} "
            "characters long. Make the change in smaller steps."
        )
    return Question(
        host=server.name,
        summary=f"{invocation.caller.user} asks {server.name} to run a tool that may change "
        f"something:\n{call}",
        form=YES_OR_NO,
        expires_at=answer_deadline(),
        private=OURS,
    )
