"""The investigations, as the web page lists them."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from fastapi import APIRouter
from pydantic import BaseModel

from ops_assistant.channels.alerts import wording
from ops_assistant.channels.web.callers import SignedIn, TheHub
from ops_assistant.hub import Hub
from ops_assistant.store import alerts as stored
from ops_assistant.store.alerts import Alert, Investigation
from ops_common.access import Request
from ops_common.identity import Caller
from ops_common.results import Finding

PAGE_SIZE = 50
HOST_SECONDS = 3

MayRead = Callable[[str, str | None], bool]

router = APIRouter(prefix="/api")


class Shown(BaseModel):
    """As much of an investigation as one person may read."""

    id: str
    host: str | None
    service: str | None
    created_at: float
    resolved_at: float | None
    alerts: list[Alert]
    findings: list[Finding]
    note: str | None
    restart: str | None
    """The service that a restart would help."""


class Page(BaseModel):
    investigations: list[Shown]
    before: float | None
    """Pass it back for the next page."""


@router.get("/alerts")
async def list_investigations(hub: TheHub, caller: SignedIn, before: float | None = None) -> Page:
    @cache
    def may_read(host: str, service: str | None) -> bool:
        return hub.access.allows(Request(caller, "read", host, service))

    found = await hub.database.run(stored.newest, before or math.inf, PAGE_SIZE)
    # The findings were read with the sender's rights, so each host has the last word on these.
    wanted: dict[str, set[str | None]] = defaultdict(set)
    for each in found:
        for finding in _findings(each):
            if each.host and may_read(each.host, finding.service):
                wanted[each.host].add(finding.service)
    answers = await asyncio.gather(*(_readable(hub, caller, *item) for item in wanted.items()))
    readable = dict(zip(wanted, answers, strict=True))
    listed = (_shown(each, may_read, readable.get(each.host or "", set())) for each in found)
    return Page(
        investigations=[shown for shown in listed if shown.alerts],
        before=found[-1].created_at if len(found) == PAGE_SIZE else None,
    )


async def _readable(
    hub: Hub, caller: Caller, name: str, services: set[str | None]
) -> set[str | None] | None:
    if host := hub.fleet.hosts.get(name):
        with suppress(TimeoutError):
            async with asyncio.timeout(HOST_SECONDS):
                allowed = await host.readable(caller, filter(None, services))
                return None if allowed is None else allowed & services
    return None


def _findings(investigation: Investigation) -> tuple[Finding, ...]:
    return investigation.report.findings if investigation.report else ()


def _shown(
    investigation: Investigation, may_read: MayRead, readable: set[str | None] | None
) -> Shown:
    found, allowed = _findings(investigation), readable or set()
    findings = [finding for finding in found if finding.service in allowed]
    restart = wording.service_to_restart(investigation)
    note = wording.note(investigation)
    if len(findings) < len(found):
        note = (
            "The findings are hidden until the host can say whether you may read them."
            if readable is None
            else "Some findings are about services that you may not read."
        )
    return Shown(
        id=investigation.id,
        host=investigation.host,
        service=investigation.service,
        created_at=investigation.created_at,
        resolved_at=investigation.resolved_at,
        alerts=[alert for alert in investigation.alerts if may_read(alert.host, alert.service)],
        findings=findings,
        note=note,
        restart=restart if restart in allowed else None,
    )
