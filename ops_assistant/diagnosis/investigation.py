"""Asks the servers, each question once, and keeps track of what they could not answer."""

import asyncio
from typing import Any, Protocol, TypeVar

from ops_assistant.diagnosis.facts import Disks, Health, Network, Overview, ServiceList
from ops_common.errors import UserError
from ops_common.results import Ledger, Result

R = TypeVar("R", bound=Result)


class CallTool(Protocol):
    async def __call__(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        """A tool's structured result. Raises `UserError` where it is refused or fails."""


class Investigation(Ledger):
    def __init__(self, call: CallTool) -> None:
        super().__init__()
        self._call = call
        self._calls: dict[tuple[object, ...], asyncio.Task[dict[str, Any]]] = {}

    async def require(self, shape: type[R], tool: str, **arguments: Any) -> R:
        key = (tool, *arguments.items())
        if key not in self._calls:
            self._calls[key] = asyncio.create_task(self._call(tool, **arguments))
        result = shape.model_validate(await self._calls[key])
        self.include([tool], result.coverage.gaps)
        return result

    async def ask(self, shape: type[R], tool: str, **arguments: Any) -> R | None:
        try:
            return await self.require(shape, tool, **arguments)
        except UserError as error:
            self.miss(tool, "unreadable", str(error))
            return None

    async def health(self, service: str) -> Health | None:
        return await self.ask(Health, "check_service_health", service=service)

    async def services(self) -> ServiceList | None:
        return await self.ask(ServiceList, "list_services")

    async def overview(self) -> Overview | None:
        return await self.ask(Overview, "get_host_overview")

    async def network(self, port: int = 0) -> Network | None:
        return await self.ask(Network, "get_network_info", port=port)

    async def disks(self, path: str = "") -> Disks | None:
        return await self.ask(Disks, "get_disk_usage", path=path)
