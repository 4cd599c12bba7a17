"""Pending approvals and the audit record. The service server decides who may see and do what."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, StrictBool

from ops_assistant.agent.tools import Invocation
from ops_assistant.channels.web.callers import InBrowser, SignedIn, TheHub
from ops_assistant.channels.web.tools import data_of
from ops_common.identity import Caller

LIST_TOOL = "list_operations"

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
    rows: list[dict[str, Any]] = []
    cursor = ""
    while cursor is not None:
        call = Invocation(caller, LIST_TOOL, {"pending": True, "cursor": cursor})
        page = data_of(await hub.fleet.invoke(call))
        rows, cursor = rows + page["operations"], page["next_cursor"]
    # The others are questions that a client is showing to their requester.
    return [row for row in rows if row["state"] == "pending_approval"]


@router.post("/approvals/{operation_id}")
async def decide(
    hub: TheHub, caller: InBrowser, operation_id: str, body: Decision
) -> dict[str, Any]:
    """Pass on a person's click, and return once the operation has its outcome."""
    call = decision(caller, body.host, operation_id, body.approve)
    return data_of(await hub.fleet.invoke_unlisted(call, beside=LIST_TOOL))


def decision(caller: Caller, host: str, operation_id: str, approve: bool) -> Invocation:
    arguments = {"hosts": host, "operation_id": operation_id, "approve": approve}
    return Invocation(replace(caller, operation=operation_id), "decide_operation", arguments)


@router.get("/audit")
async def audit(
    hub: TheHub, caller: SignedIn, query: Annotated[AuditQuery, Query()]
) -> dict[str, Any]:
    call = Invocation(caller, "read_audit", query.model_dump())
    return data_of(await hub.fleet.invoke_unlisted(call, beside=LIST_TOOL))
