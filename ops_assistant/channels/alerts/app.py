"""`POST /alerts`."""

from dataclasses import replace

import structlog
from fastapi import APIRouter, Request
from pydantic import BaseModel

from ops_assistant.channels.alerts.desk import AlertDesk
from ops_assistant.channels.alerts.payloads import Notification
from ops_assistant.channels.requests import checked, json_object
from ops_assistant.channels.web.callers import TokenOwner

log = structlog.get_logger()


class Receipt(BaseModel):
    firing: int
    resolved: int
    ignored: int
    """Repeats, and resolutions of alerts that were never seen to fire."""


def intake_router(desk: AlertDesk) -> APIRouter:
    router = APIRouter()

    @router.post("/alerts")
    async def take_alerts(request: Request, owner: TokenOwner) -> Receipt:
        """A notification from Alertmanager or Grafana, investigated as the token's user."""
        caller = replace(owner, via="alert")
        notification = checked(Notification, json_object(await request.body()))
        if notification.truncated:
            log.warning(
                "the sender left alerts out; unset its max_alerts", count=notification.truncated
            )
        changes = await desk.take(caller, notification)
        ignored = len(notification.alerts) - changes.firing - changes.resolved
        return Receipt(firing=changes.firing, resolved=changes.resolved, ignored=ignored)

    return router
