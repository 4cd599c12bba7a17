"""The fleet at a glance: a row for each host, sent as each one answers."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic_core import to_json

from ops_assistant.agent.tools import Invocation, Reply, data_in
from ops_assistant.channels.web.callers import SignedIn, TheHub
from ops_assistant.fleet.calling import Failure
from ops_assistant.fleet.hosts import Host
from ops_assistant.fleet.selection import address
from ops_assistant.fleet.survey import Survey
from ops_common.identity import Caller
from ops_common.words import listing

SEND_SECONDS = 0.2

router = APIRouter(prefix="/api")


@router.get("/hosts")
async def glance(hub: TheHub, caller: SignedIn, hosts: str = "") -> StreamingResponse:
    """Lines of JSON, each a list of rows. The first has every host; later ones replace those."""
    named, _ = address(hub.fleet.hosts, {"hosts": hosts})
    survey = Survey(hub.fleet.visible(caller, named), partial(_vitals, caller))
    lines = _lines(survey, hub.fleet.wait_seconds)
    headers = {"x-accel-buffering": "no"}
    return StreamingResponse(lines, headers=headers, media_type="application/x-ndjson")


async def _lines(survey: Survey[Reply], wait_seconds: float) -> AsyncIterator[bytes]:
    yield to_json([_row(host, None) for host in survey.hosts]) + b"\n"
    asking = asyncio.create_task(survey.run(wait_seconds))
    sent: set[Host] = set()
    try:
        while len(sent) < len(survey.hosts):
            await asyncio.wait([asking], timeout=SEND_SECONDS)
            if news := {host: it for host, it in survey.answers.items() if host not in sent}:
                sent.update(news)
                yield to_json([_row(host, reply) for host, reply in news.items()]) + b"\n"
    finally:
        asking.cancel()


def _row(host: Host, reply: Reply | None) -> dict[str, Any]:
    row = {
        "name": host.name,
        "labels": dict(host.labels),
        "clock_offset_seconds": host.clock_offset_seconds,
    }
    if isinstance(reply, Failure):
        return row | {"state": reply.reason, "trouble": [reply.output]}
    return row | (data_in(reply) if reply else {"state": "waiting", "trouble": []})


async def _vitals(caller: Caller, host: Host) -> Reply:
    overview, services = await asyncio.gather(
        host.read(Invocation(caller, "get_host_overview", {})),
        host.read(Invocation(caller, "list_services", {"state": "failed"})),
    )
    if not overview.ok:
        return overview
    data = data_in(overview)
    trouble = [
        (it["severity"], it["summary"]) for it in data["findings"] if it["severity"] != "info"
    ]
    if not services.ok:
        trouble.append(("warning", services.output))
    elif failed := [row["name"] for row in data_in(services)["services"]]:
        trouble.insert(0, ("critical", f"Failed: {listing(failed)}."))
    disks = (disk["percent"] for disk in data["disks"]["filesystems"] if not disk["read_only"])
    vitals = {
        "state": trouble[0][0] if trouble else "healthy",
        "trouble": [summary for _, summary in trouble],
        "cpu_percent": data["cpu"]["percent"],
        "memory_percent": data["memory"]["percent"],
        "disk_percent": max(disks, default=None),
    }
    return Reply(to_json(vitals).decode(), ok=True, structured=True)
