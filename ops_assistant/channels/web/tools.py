"""Tool calls outside any conversation, for the page's first screen and for log context."""

from typing import Annotated, Any

from fastapi import APIRouter, Body

from ops_assistant.agent.tools import Invocation, data_of
from ops_assistant.channels.web.callers import SignedIn, TheHub
from ops_assistant.planners.builtin.commands import COMMANDS
from ops_common.access import Request
from ops_common.errors import UserError

router = APIRouter(prefix="/api")


@router.get("/commands")
async def commands(_caller: SignedIn) -> list[dict[str, str]]:
    return [
        {"name": name, "usage": command.usage, "description": command.description}
        for name, command in COMMANDS.items()
    ]


@router.post("/tools/{name}")
async def look(
    hub: TheHub, caller: SignedIn, name: str, arguments: Annotated[dict[str, Any], Body()]
) -> dict[str, Any]:
    """Run a read-only tool as the caller."""
    outages: list[str] = []
    allowed = {t.name for t in await hub.fleet.tools(caller, outages.append) if t.read_only}
    if not allowed:
        hub.access.require(Request(caller, "read", hub.settings.host_name))
    if name not in allowed:
        raise UserError(" ".join([f"You have no read-only tool {name!r}.", *outages]))
    return data_of(await hub.fleet.invoke(Invocation(caller, name, arguments)))
