"""All connections as one toolbox. Tools are discovered, never listed here."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

from ops_assistant.agent.tools import Invocation, Question, Reply, Tool, check_arguments
from ops_assistant.fleet import rolling
from ops_assistant.fleet.asking import Asking, clock_note
from ops_assistant.fleet.catalogue import tool_named, usable_tools
from ops_assistant.fleet.connection import Connection
from ops_assistant.fleet.hosts import Host
from ops_assistant.fleet.inventory import LIST_HOSTS, list_hosts
from ops_assistant.fleet.selection import address, select
from ops_common.access import Access, Request
from ops_common.errors import UserError
from ops_common.identity import Caller, SigningKey
from ops_common.words import listing

# How long a host that was just attached may keep a planner waiting for its tools.
NEWCOMER_SECONDS = 2
MAX_OUTAGE_NOTICES = 3
ROW_LIMITS = ("limit", "lines")


class Fleet:
    """Rights are not checked here: each host decides, and records a refusal."""

    def __init__(self, connections: Sequence[Connection], key: SigningKey, access: Access) -> None:
        self.hosts: dict[str, Host] = {}
        self._key = key
        self._access = access
        self._running = False
        by_host = defaultdict(list)
        for connection in connections:
            by_host[connection.host].append(connection)
        settings = access.settings()
        labels = {settings.host_name: settings.fleet.labels}
        labels |= {name: host.labels for name, host in settings.fleet.hosts.items() if host.labels}
        for name, own in by_host.items():
            self.attach(name, labels.get(name, {}), own)

    @property
    def wait_seconds(self) -> float:
        return self._access.settings().fleet.wait_seconds

    @property
    def connections(self) -> list[Connection]:
        return [connection for host in self.hosts.values() for connection in host.connections]

    def attach(
        self, name: str, labels: Mapping[str, str], connections: Sequence[Connection]
    ) -> None:
        """Add a host. The fleet opens its connections, and closes them when the host leaves."""
        if name in self.hosts:
            raise UserError(f"The fleet already has a host named {name}. Choose another name.")
        self.hosts[name] = Host(name, labels, connections, self._key)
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
        await self._discover(on_notice, NEWCOMER_SECONDS)
        return usable_tools(self.hosts.values(), caller, self._access)

    async def invoke(self, invocation: Invocation) -> Reply | Question:
        """A read that names no host goes to all of them. A change never does."""
        try:
            check_arguments(invocation.arguments)
            named, arguments = address(self.hosts, invocation.arguments)
            invocation = replace(invocation, arguments=arguments)
            if invocation.name == LIST_HOSTS.name:
                return list_hosts(self.visible(invocation.caller, named), arguments)
            tool = await self._tool(invocation)
            if tool.read_only and not invocation.answer:
                return await self._read(invocation, named, _row_limit(tool, invocation))
            return await self._change(invocation, named)
        except UserError as error:
            return Reply(str(error), ok=False)

    async def invoke_unlisted(self, invocation: Invocation, *, beside: str) -> Reply | Question:
        """Call a tool that no planner can reach, on the server that lists the read tool `beside`.

        A person's decision goes to the one host that `hosts` names. Anything else is a read.
        """
        try:
            named, arguments = address(self.hosts, invocation.arguments)
            invocation = replace(invocation, arguments=arguments)
            if invocation.caller.operation is None:
                return await self._read(invocation, named, arguments.get("limit"), beside)
            return await _only(named or self._all()).call(invocation, beside)
        except UserError as error:
            return Reply(str(error), ok=False)

    def visible(self, caller: Caller, named: list[Host] | None) -> list[Host]:
        """Whoever may read one host may know of the others, since answers name them too."""
        if not self._access.hosts_allowing(caller, "read", self.hosts):
            self._access.require(Request(caller, "read", self._all()[0].name))
        return named or self._all()

    async def _read(
        self,
        invocation: Invocation,
        named: list[Host] | None,
        row_limit: int | None,
        beside: str | None = None,
    ) -> Reply:
        hosts = named or self._all()
        if len(self.hosts) > 1:
            return await Asking(invocation, hosts, row_limit, beside).run(self.wait_seconds)
        (host,) = hosts
        reply = await host.read(invocation, beside)
        if host.clock_offset_seconds:
            invocation.on_notice(clock_note(host.name, host.clock_offset_seconds))
        return reply

    async def _change(self, invocation: Invocation, named: list[Host] | None) -> Reply | Question:
        arguments, is_restart = dict(invocation.arguments), invocation.name == rolling.RESTART
        batch_size = arguments.pop("batch_size", 1) if is_restart else 1
        if type(batch_size) is not int or batch_size < 1:
            raise UserError("batch_size must be a whole number, 1 or more.")
        invocation = replace(invocation, arguments=arguments)
        if invocation.answer:
            # The question says where the answer goes. A glob may fit more hosts by now.
            asked, _ = invocation.answer
            if rolling.ROLLING in asked.private:
                return await rolling.Roll(invocation, self.hosts).run()
            if asked.host not in self.hosts:
                raise UserError(f"{asked.host} has left the fleet, so nothing was done.")
            return await self.hosts[asked.host].call(invocation)
        hosts = named or self._all()
        if len(hosts) == 1 or not is_restart:
            return await _only(hosts).call(invocation)
        if named:
            return await rolling.propose(invocation, named, batch_size)
        holder = await rolling.sole_holder(invocation, hosts, self.wait_seconds)
        return await holder.call(invocation)

    def _all(self) -> list[Host]:
        return select(self.hosts, "*")

    async def _tool(self, invocation: Invocation) -> Tool:
        if tool := tool_named(self.hosts.values(), invocation.name):
            return tool
        for patience in (0, self.wait_seconds):  # The first host to answer may lack it.
            await self._discover(invocation.on_notice, patience)
            if tool := tool_named(self.hosts.values(), invocation.name):
                return tool
        if len(self.hosts) == 1 and (down := [it.label for it in self.connections if not it.tools]):
            raise UserError(f"{invocation.name} is not available while {down[0]} is down.")
        known = [
            it.name for it in usable_tools(self.hosts.values(), invocation.caller, self._access)
        ]
        raise UserError(f"No tool {invocation.name} is available. Use: {', '.join(known)}.")

    async def _discover(self, on_notice: Callable[[str], None], newcomer_seconds: float) -> None:
        """Once one host's tools are known, a host that is down delays nobody."""
        unknown = [host for host in self.hosts.values() if not host.is_discovered]
        tasks = [asyncio.create_task(host.discover()) for host in unknown]
        deadline = max((host.attached_at for host in unknown), default=0) + newcomer_seconds
        try:
            waiting = set(tasks)
            while waiting and not any(host.is_discovered for host in self.hosts.values()):
                _, waiting = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
            if waiting:
                await asyncio.wait(waiting, timeout=max(deadline - time.monotonic(), 0))
        finally:
            for task in tasks:
                task.cancel()
        if not any(host.is_discovered for host in self.hosts.values()):
            for problem in [each for task in tasks for each in task.result()][:MAX_OUTAGE_NOTICES]:
                on_notice(problem)


def _only(hosts: Sequence[Host]) -> Host:
    if len(hosts) > 1:
        names = listing([host.name for host in hosts])
        raise UserError(f"This changes something, so give hosts with exactly one of: {names}.")
    return hosts[0]


def _row_limit(tool: Tool, invocation: Invocation) -> int | None:
    """A call for the top ten gets ten, not ten from each host."""
    properties = tool.parameters.get("properties", {})
    limits = (
        invocation.arguments.get(it, properties.get(it, {}).get("default")) for it in ROW_LIMITS
    )
    return next((limit for limit in limits if isinstance(limit, int)), None)
