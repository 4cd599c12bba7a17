"""One host's part in a rolling restart."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import anyio

from ops_assistant.agent.events import ConfirmationAnswered, ConfirmationAsked
from ops_assistant.agent.tools import Invocation, Question, Reply, data_in
from ops_assistant.fleet.hosts import Host
from ops_assistant.fleet.operations import LIST_TOOL, decision
from ops_common.identity import Caller

# The key under which a confirmation's private data holds the hosts' own.
ROLLING = "rolling"
WITHDRAW_SECONDS = 3


@dataclass(frozen=True)
class Step:
    host: Host
    request: Invocation
    """The call that the host answered with its question."""
    private: dict[str, Any]

    @property
    def about(self) -> dict[str, Any]:
        return dict(self.private["operation"])

    async def answer(self, *, yes: bool) -> Reply | Question:
        asked = ConfirmationAsked.model_construct(private=self.private)  # type: ignore[call-arg]
        answered = ConfirmationAnswered(
            confirmation_id="", action="accept" if yes else "decline", content={"confirm": yes}
        )
        return await self.host.call(replace(self.request, answer=(asked, answered)))

    async def look_up(self) -> dict[str, Any] | None:
        """The operation as the host has recorded it, if the host can say."""
        arguments = {"operation_id": self.about.get("operation_id")}
        reply = await self.host.read(Invocation(self.request.caller, "get_operation", arguments))
        return data_in(reply) if reply.ok else None


async def retract(host: Host, caller: Caller, operation_id: str) -> bool:
    """Take back a request for approval. False if it is too late, or the host does not answer."""
    with anyio.move_on_after(WITHDRAW_SECONDS, shield=True):
        reply = await host.call(decision(caller, operation_id, approve=False), LIST_TOOL)
        return isinstance(reply, Reply) and reply.ok
    return False


async def withdraw(steps: Iterable[Step]) -> None:
    """Close questions that will get no yes. One that this does not reach expires by itself."""
    with anyio.move_on_after(WITHDRAW_SECONDS, shield=True):
        await asyncio.gather(*(step.answer(yes=False) for step in steps))
