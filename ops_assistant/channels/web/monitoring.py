"""What a load balancer and Prometheus ask."""

from fastapi import APIRouter, HTTPException, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy import literal, select

from ops_assistant import metrics
from ops_assistant.channels.web.callers import SignedIn, TheHub
from ops_assistant.store.errors import DatabaseError

router = APIRouter()


@router.get("/healthz")
async def alive() -> dict[str, str]:
    """The process answers. A restart would fix nothing that this leaves out."""
    return {"status": "ok"}


@router.get("/readyz")
async def ready(hub: TheHub) -> dict[str, str]:
    """The database and at least one server answer, so a question would get an answer."""
    try:
        await hub.database.run(lambda db: db.scalar(select(literal(1))))
    except DatabaseError:
        raise HTTPException(503, "The database does not answer.") from None
    if not any(connection.is_open for connection in hub.fleet.connections):
        for connection in hub.fleet.connections:
            connection.start()  # No question comes to do it while the hub is not ready.
        raise HTTPException(503, "No server answers yet.")
    return {"status": "ready"}


@router.get("/metrics")
async def prometheus_metrics(hub: TheHub, _caller: SignedIn) -> Response:
    up = [all(each.is_open for each in host.connections) for host in hub.fleet.hosts.values()]
    metrics.HOSTS.labels("up").set(up.count(True))
    metrics.HOSTS.labels("down").set(up.count(False))
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
