"""The investigations, as the web page lists them."""

import math
from collections.abc import Callable
from functools import cache

from fastapi import APIRouter
from pydantic import BaseModel

from ops_assistant.channels.alerts import wording
from ops_assistant.channels.web.callers import SignedIn, TheHub
from ops_assistant.store import alerts as stored
from ops_assistant.store.alerts import Alert, Investigation
from ops_common.access import Request
from ops_common.results import Finding

PAGE_SIZE = 50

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
    return Page(
        investigations=[shown for each in found if (shown := _shown(each, may_read)).alerts],
        before=found[-1].created_at if len(found) == PAGE_SIZE else None,
    )


def _shown(investigation: Investigation, may_read: MayRead) -> Shown:
    host, report = investigation.host, investigation.report
    found = report.findings if report else ()
    findings = [finding for finding in found if host and may_read(host, finding.service)]
    restart = wording.service_to_restart(investigation)
    return Shown(
        id=investigation.id,
        host=host,
        service=investigation.service,
        created_at=investigation.created_at,
        resolved_at=investigation.resolved_at,
        alerts=[alert for alert in investigation.alerts if may_read(alert.host, alert.service)],
        findings=findings,
        note=(
            "Some findings are about services that you may not read."
            if len(findings) < len(found)
            else wording.note(investigation)
        ),
        restart=restart if host and restart and may_read(host, restart) else None,
    )
