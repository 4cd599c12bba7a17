"""All connections as one toolbox. Tools are discovered, never listed here."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager

from mcp import types

from ops_assistant.agent.tools import Invocation, Question, Reply, Tool
from ops_assistant.fleet import calling
from ops_assistant.fleet.connection import Connection
from ops_assistant.fleet.hosts import Host
from ops_common.access import Access, Request
from ops_common.errors import UserError
from ops_common.identity import Caller, HubKey
from ops_common.server import RIGHT_META_KEY


class Fleet:
    def __init__(self, connections: Sequence[Connection], key: HubKey, access: Access) -> None:
        self.hosts: dict[str, Host] = {}
        self._key = key
        self._access = access
        self._running = False
        for name in dict.fromkeys(connection.host for connection in connections):
            self.attach(name, {}, [each for each in connections if each.host == name])

    @property
    def connections(self) -> list[Connection]:
        return [connection for host in self.hosts.values() for connection in host.connections]

    def attach(
        self, name: str, labels: Mapping[str, str], connections: Sequence[Connection]
    ) -> None:
        """Add a host. The fleet opens its connections, and closes them when the host leaves."""
        if name in self.hosts:
            raise UserError(f"The fleet already has a host named {name}. Choose another name.")
        self.hosts[name] = Host(name, labels, connections)
        if self._running:
            for connection in connections:
                connection.start()

    async def detach(self, name: str) -> None:
        """Drop a host, if the fleet has it. Its name is free again at once."""
        if host := self.hosts.pop(name, None):
            await asyncio.gather(*(connection.close() for connection in host.connections))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._running = True
        for connection in self.connections:
            connection.start()
        try:
            yield
        finally:
            self._running = False
            await asyncio.gather(*(connection.close() for connection in self.connections))

    async def tools(self, caller: Caller, on_notice: Callable[[str], None]) -> list[Tool]:
        await self._discover(on_notice)
        return [
            Tool(tool.name, tool.description or "", tool.input_schema, calling.is_read_only(tool))
            for connection in self.connections
            for tool in self._usable(connection, caller)
        ]

    async def invoke(self, invocation: Invocation) -> Reply | Question:
        # Rights are not checked here: the server decides, and records a refusal.
        if (connection := await self._offering(invocation.name, invocation.on_notice)) is None:
            known = [
                tool.name for tool in await self.tools(invocation.caller, invocation.on_notice)
            ]
            return Reply(f"No tool {invocation.name} is available. Use: {', '.join(known)}.", False)
        return await calling.call(connection, invocation, self._key)

    async def invoke_unlisted(self, invocation: Invocation, *, beside: str) -> Reply | Question:
        """Call a tool that no planner can reach, on the server that lists the tool `beside`."""
        if (connection := await self._offering(beside, invocation.on_notice)) is None:
            return Reply(f"No server offers {invocation.name} now.", ok=False)
        return await calling.call(connection, invocation, self._key)

    async def _offering(self, tool: str, on_notice: Callable[[str], None]) -> Connection | None:
        if not any(tool in connection.tools for connection in self.connections):
            await self._discover(on_notice)
        return next((each for each in self.connections if tool in each.tools), None)

    async def _discover(self, on_notice: Callable[[str], None]) -> None:
        async def discover(connection: Connection) -> None:
            try:
                await connection.client()
            except UserError as error:
                on_notice(str(error))

        await asyncio.gather(*(discover(each) for each in self.connections if not each.tools))

    def _usable(self, connection: Connection, caller: Caller) -> list[types.Tool]:
        needed = {name: (t.meta or {}).get(RIGHT_META_KEY) for name, t in connection.tools.items()}
        held = {
            right
            for right in set(needed.values())
            if right and self._access.allows(Request(caller, right, connection.host))
        }
        return [tool for name, tool in connection.tools.items() if needed[name] in held]
