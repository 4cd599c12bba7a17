"""Tools that look at services."""

from collections import Counter
from contextlib import suppress
from typing import Annotated, Literal, get_args

from mcp.server.mcpserver.exceptions import ResourceError
from mcp.types import Completion, CompletionArgument
from pydantic import Field

from ops_common.errors import UserError
from ops_common.results import Coverage, Result, fit
from ops_common.server import Server, current_caller
from ops_service_mgmt.health.facts import ServiceHealth, gather_facts
from ops_service_mgmt.health.findings import with_findings
from ops_service_mgmt.host import Host
from ops_service_mgmt.managers.base import ServiceRow, State

STATES = get_args(State)

ServiceName = Annotated[str, Field(min_length=1, max_length=256)]


class ServiceList(Result):
    services: list[ServiceRow]
    """Those in trouble come first."""
    total: int
    states: dict[str, int]
    """How many of the `total` are in each state."""
    probed: list[str]
    """Those with a health probe, which may be hung although they count as running."""


def register(server: Server, host: Host) -> None:
    @server.read_tool
    async def list_services(
        name: Annotated[str, Field(max_length=256, description="Part of a name")] = "",
        state: Literal["any", "failed", "running", "stopped"] = "any",
    ) -> ServiceList:
        """List services and their states, failed ones first. Use it to find a name or see what is
        down, not to learn why."""
        wanted = {"any": STATES, "failed": ("failed", "restarting")}.get(state, (state,))
        rows = [
            row
            for row in await host.services(current_caller())
            if row.state in wanted and name.lower() in row.name.lower()
        ]
        rows.sort(key=lambda row: (STATES.index(row.state), row.name))
        settings = host.access.settings().services
        listing = ServiceList(
            services=rows,
            total=len(rows),
            states=Counter(row.state for row in rows),
            probed=[
                row.name
                for row in rows
                if any(entry.health_url for entry in settings.entries_for([row.name]))
            ],
            coverage=Coverage(read=[f"services of {server.config.services.manager}"]),
        )
        return fit(listing, "services")

    @server.read_tool
    async def check_service_health(service: ServiceName) -> ServiceHealth:
        """Explain one service: state, how it last exited, failed dependencies, health probe, last
        log lines and findings. Use it first when a service misbehaves, and before a restart."""
        found = await host.find(current_caller(), service)
        server.require_read(found.unit)
        facts = await gather_facts(host.manager, found, host.settings_of(found))
        return fit(with_findings(facts), "findings")

    @server.resource("ops://services", mime_type="application/json")
    async def services() -> str:
        """This host's services and their states, failed ones first."""
        try:
            return (await list_services()).model_dump_json()
        except UserError as error:
            raise ResourceError(str(error)) from None

    @server.completion()  # type: ignore[no-untyped-call, untyped-decorator]
    async def complete(_ref: object, argument: CompletionArgument, _context: object) -> Completion:
        names: list[str] = []
        if argument.name == "service":
            with suppress(UserError):  # With no manager to ask, there is nothing to offer.
                names = [row.name for row in await host.services(current_caller())]
        typed = argument.value.lower()
        matches = [name for name in names if typed in name.lower()]
        matches.sort(key=lambda name: (not name.lower().startswith(typed), name))
        return Completion(values=matches[:100], total=len(matches), has_more=len(matches) > 100)
