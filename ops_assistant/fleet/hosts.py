"""One host: its connections, and calls that need no other host."""

import asyncio
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from mcp import MCPError, types
from pydantic import ValidationError
from pydantic_core import to_json

from ops_assistant.agent.tools import Invocation, Question, Reply, data_in
from ops_assistant.diagnosis.procedure import DIAGNOSE, run_diagnosis
from ops_assistant.fleet import calling
from ops_assistant.fleet.calling import Failure, failed
from ops_assistant.fleet.connection import START_SECONDS, Connection
from ops_common.errors import UserError
from ops_common.identity import Caller, SigningKey

HANDLES = ("ref", "next_cursor")
HANDLE_SEPARATOR = "::"


class _StepFailedError(UserError):
    def __init__(self, reply: Reply) -> None:
        super().__init__(reply.output)
        self.reason = reply.reason if isinstance(reply, Failure) else "failed"


@dataclass(eq=False)
class Host:
    name: str
    labels: Mapping[str, str]
    connections: Sequence[Connection]
    key: SigningKey
    clock_offset_seconds: int = 0
    """How far its clock was ahead of the hub's at the last call."""
    attached_at: float = field(default_factory=time.monotonic)

    @property
    def tools(self) -> dict[str, types.Tool]:
        return {name: tool for each in self.connections for name, tool in each.tools.items()}

    @property
    def is_discovered(self) -> bool:
        return all(connection.tools for connection in self.connections)

    async def discover(self) -> list[str]:
        """Reach the servers whose tools are not known yet, and say why any cannot be reached."""
        unknown = (each.client() for each in self.connections if not each.tools)
        outcomes = await asyncio.gather(*unknown, return_exceptions=True)
        return [str(outcome) for outcome in outcomes if isinstance(outcome, UserError)]

    async def show_life(self) -> None:
        """Returns on any sign from the host, a refusal too, and hangs while it is silent."""
        if not self.is_discovered and time.monotonic() - self.attached_at < START_SECONDS:
            return  # Logging in and starting Python take a while.
        for connection in self.connections:
            with suppress(UserError, MCPError):
                await (await connection.client()).session.list_resource_templates()

    async def call(
        self, invocation: Invocation, beside: str | None = None, *, only_read: bool = False
    ) -> Reply | Question:
        """Call a tool, or an unlisted one on the server that lists the tool `beside`."""
        listed = beside or invocation.name
        problems = [] if self._offering(listed) else await self.discover()
        connection = self._offering(listed)
        if connection is None and problems:
            return failed(self.name, "unreachable", problems[0])
        if connection is None or (only_read and not calling.is_read_only(connection.tools[listed])):
            text = f"{self.name} does not offer {invocation.name}. Check its version and servers."
            return failed(self.name, "unsupported", text)
        outcome = await calling.call(
            connection, invocation, self.key, self._set_clock, repeatable=only_read
        )
        if isinstance(outcome, Question) and outcome.expires_at:
            offset = timedelta(seconds=self.clock_offset_seconds)
            return replace(outcome, expires_at=outcome.expires_at - offset)
        return outcome

    async def read(
        self, invocation: Invocation, beside: str | None = None, *, qualified: bool = False
    ) -> Reply:
        """Call a tool that changes nothing. With `qualified`, its handles name this host."""
        if invocation.name == DIAGNOSE.name:
            return await self._diagnose(invocation, qualified)
        reply = await self.call(invocation, beside, only_read=True)
        if isinstance(reply, Question):
            return failed(self.name, "failed", f"{invocation.name} needs an answer.")
        return self._qualify_handles(reply) if qualified and reply.structured else reply

    async def readable(self, caller: Caller, services: Iterable[str]) -> set[str | None] | None:
        """Those of `services` that the host's own rules let `caller` read, or None if it cannot
        say. In the set, None stands for the host as a whole."""
        check = Invocation(caller, "check_read_access", {"services": list(services)})
        for connection in self.connections:
            reply = await calling.call(
                connection, check, self.key, self._set_clock, repeatable=True
            )
            if isinstance(reply, Failure) and reply.reason == "denied":
                return set()
            if isinstance(reply, Reply) and reply.ok:
                return {None, *data_in(reply).get("services", ())}
        return None

    async def _diagnose(self, invocation: Invocation, qualified: bool) -> Reply:
        async def step(tool: str, arguments: dict[str, Any]) -> Reply | Question:
            inner = Invocation(invocation.caller, tool, arguments)
            return await invocation.nest(inner, lambda call: self.read(call, qualified=qualified))

        async def call_tool(tool: str, /, **arguments: Any) -> dict[str, Any]:
            steps.append(task := asyncio.create_task(step(tool, arguments)))
            reply = await task
            assert isinstance(reply, Reply)
            if not reply.ok:
                raise _StepFailedError(reply)
            return data_in(reply)

        steps: list[asyncio.Task[Reply | Question]] = []
        try:
            diagnosis = await run_diagnosis(call_tool, invocation.arguments)
        except _StepFailedError as error:
            return failed(self.name, error.reason, str(error))
        except UserError as error:
            return failed(self.name, "failed", str(error))
        except ValidationError as error:
            text = f"{self.name} sent a {error.title} that this hub cannot read. Check its version."
            return failed(self.name, "unsupported", text)
        finally:
            # No step outlives the diagnosis that it was for.
            await asyncio.gather(*(task for task in steps if task.cancel()), return_exceptions=True)
        return Reply(diagnosis.model_dump_json(), ok=True, structured=True, host=self.name)

    def _offering(self, tool: str) -> Connection | None:
        return next((each for each in self.connections if tool in each.tools), None)

    def _set_clock(self, seconds: int) -> None:
        self.clock_offset_seconds = seconds

    def _qualify_handles(self, reply: Reply) -> Reply:
        # In compact JSON these characters can only be a key: within a string, quotes are escaped.
        output, prefix = reply.output, to_json(self.name + HANDLE_SEPARATOR).decode()[:-1]
        for key in HANDLES:
            output = output.replace(f'"{key}":"', f'"{key}":{prefix}')
        return replace(reply, output=output)
