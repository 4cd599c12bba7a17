"""This host's services, as one caller may see them."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing
from difflib import get_close_matches
from functools import cached_property
from typing import TypeVar

import anyio

from ops_common.access import Access, Request
from ops_common.errors import NotHereError
from ops_common.identity import Caller
from ops_common.settings import Settings
from ops_common.settings.access import Right
from ops_common.settings.services import UnitSettings
from ops_service_mgmt.managers import manager_for
from ops_service_mgmt.managers.base import Manager, Service, ServiceRow, UnknownServiceError

T = TypeVar("T")


class Host:
    def __init__(self, settings: Settings, access: Access) -> None:
        self.name = settings.host_name
        self.access = access
        self.config = settings

    @cached_property
    def manager(self) -> Manager:
        return manager_for(self.config)

    async def aclose(self) -> None:
        if "manager" in vars(self):
            await self.manager.aclose()

    def run(self, work: Callable[[], Awaitable[T]]) -> T:
        """For a command, which has no event loop of its own."""

        async def work_and_close() -> T:
            async with aclosing(self):
                return await work()

        return anyio.run(work_and_close)

    def settings_of(self, service: Service) -> UnitSettings:
        return self.access.settings().services.for_unit(service.names)

    def may(self, caller: Caller, right: Right, service: str) -> bool:
        return self.access.allows(Request(caller, right, self.name, service))

    async def services(self, caller: Caller) -> list[ServiceRow]:
        rows = await self.manager.services()
        readable = set(self.access.readable(caller, self.name, [row.name for row in rows]))
        return [row for row in rows if row.name in readable]

    async def find(self, caller: Caller, name: str) -> Service:
        try:
            return await self.manager.describe(name)
        except UnknownServiceError as error:
            known = [row.name for row in await self.services(caller)]
            close = get_close_matches(name.lower(), known, cutoff=0.7)
            close += [other for other in known if name and name in other and other not in close]
            hint = f"Did you mean {' or '.join(close[:3])}?" if close else "See list_services."
            raise NotHereError(f"{error} {hint}") from None
