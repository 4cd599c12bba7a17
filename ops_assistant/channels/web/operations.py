"""Pending approvals and the audit record. The service server decides who may see and do what."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, StrictBool

from ops_assistant.agent.tools import Invocation, data_of
from ops_assistant.channels.web.callers import InBrowser, SignedIn, TheHub
from ops_assistant.fleet.operations import LIST_TOOL, decision
from ops_assistant.hub import Hub
from ops_common.identity import Caller

router = APIRouter(prefix="/api")


class Decision(BaseModel):
    model_config = ConfigDict(extra="forbid")

    approve: StrictBool
    host: str = ""
    """Needed where the hub has several."""


class AuditQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    service: str = ""
    user: str = ""
    event: str = ""
    operation_id: str = ""
    hosts: str = ""
    cursor: str = ""


@router.get("/approvals")
async def pending(hub: TheHub, caller: SignedIn) -> list[dict[str, Any]]:
    rows = await _waiting(hub, caller, "")
    # The others are questions that a client is showing to their requester.
    return [row for row in rows if row["state"] == "pending_approval"]


async def _waiting(hub: Hub, caller: Caller, host: str, cursor: str = "") -> list[dict[str, Any]]:
    call = Invocation(caller, LIST_TOOL, {"pending": True, "hosts": host, "cursor": cursor})
    page = data_of(await hub.fleet.invoke(call))
    if page["next_cursor"]:
        return [*page["operations"], *await _waiting(hub, caller, host, page["next_cursor"])]
    if host or not page["truncated"]:
        return list(page["operations"])
    # More than one merged page holds. Only single hosts have further pages.
    absent = {name for group in page["fleet"]["unanswered"] for name in group["hosts"]}
    asked = (_waiting(hub, caller, name) for name in hub.fleet.hosts if name not in absent)
    pages = await asyncio.gather(*asked, return_exceptions=True)
    return [row for rows in pages if isinstance(rows, list) for row in rows]


@router.post("/approvals/{operation_id}")
async def decide(
    hub: TheHub, caller: InBrowser, operation_id: str, body: Decision
) -> dict[str, Any]:
    """Pass on a person's click, and return once the operation has its outcome."""
    call = decision(caller, operation_id, body.approve, hosts=body.host)
    return data_of(await hub.fleet.invoke_unlisted(call, beside=LIST_TOOL))


@router.get("/audit")
async def audit(
    hub: TheHub, caller: SignedIn, query: Annotated[AuditQuery, Query()]
) -> dict[str, Any]:
    call = Invocation(caller, "read_audit", query.model_dump())
    return data_of(await hub.fleet.invoke_unlisted(call, beside=LIST_TOOL))
