"""Tools that read the record of operations."""

from contextlib import aclosing
from itertools import islice
from typing import Annotated

import anyio
import anyio.to_thread
from pydantic import Field

from ops_common.results import MAX_RESULT_BYTES, R, Result, fit
from ops_common.server import Server, current_caller
from ops_common.units import short_name
from ops_service_mgmt.gate import audit
from ops_service_mgmt.gate.gate import Gate
from ops_service_mgmt.gate.operation import UNDER_WAY, WAITING
from ops_service_mgmt.gate.people import actor_for
from ops_service_mgmt.gate.views import OperationList, OperationResult, result_for, row_for
from ops_service_mgmt.gate.watch import POLL_SECONDS
from ops_service_mgmt.restart_tools import OperationId

# Well under the minute after which clients give up on a call.
FOLLOW_SECONDS = 25
PAGE_BYTES = MAX_RESULT_BYTES - 100  # Leaves room for the cursor.

Text = Annotated[str, Field(max_length=256)]
Limit = Annotated[int, Field(ge=1, le=100)]


class AuditPage(Result):
    entries: list[audit.Entry]
    """Newest first."""
    next_cursor: str | None = None


def register(server: Server, gate: Gate) -> None:
    @server.read_tool
    async def get_operation(operation_id: OperationId) -> OperationResult:
        """What came of a restart, by its operation_id. Waits for one that is under way. It
        approves nothing."""
        operation = await gate.get(operation_id)
        server.require_read(operation.unit)
        deadline = anyio.current_time() + FOLLOW_SECONDS
        while operation.state in UNDER_WAY and anyio.current_time() < deadline:
            await anyio.sleep(2 * POLL_SECONDS)
            operation = await gate.get(operation_id)
        return result_for(gate.host, actor_for(current_caller()), operation)

    @server.read_tool
    async def list_operations(
        service: Text = "", pending: bool = False, limit: Limit = 20, cursor: Text = ""
    ) -> OperationList:
        """Restarts asked for through this server, newest first: who, why and the outcome. Not
        for crashes or restarts by other means."""
        await gate.settle()
        viewer, rows = actor_for(current_caller()), []
        async with aclosing(gate.store.newest_first(cursor, WAITING if pending else ())) as found:
            async for operation in found:
                wanted = short_name(service) in ("", operation.service)
                if wanted and server.may_read(operation.unit):
                    rows.append(row_for(gate.host, viewer, operation))
                if len(rows) > limit:
                    break
        return _page(OperationList(operations=rows), "operations", limit, "operation_id")

    @server.unlisted_tool
    async def read_audit(
        service: Text = "",
        user: Text = "",
        event: Text = "",
        operation_id: Text = "",
        limit: Limit = 50,
        cursor: Annotated[str, Field(pattern=r"^[0-9]{0,18}$")] = "",
    ) -> AuditPage:
        """The audit record of the services that the caller may read."""
        server.require_read()
        await gate.settle()
        wanted = audit.Filter(
            host=gate.host.name, service=service, user=user, event=event, operation_id=operation_id
        )
        found = audit.entries(
            gate.store.database, wanted, newest_first=True, after=int(cursor or 0)
        )
        readable = (entry for entry in found if server.may_read(entry.service))
        entries = await anyio.to_thread.run_sync(lambda: list(islice(readable, limit + 1)))
        return _page(AuditPage(entries=entries), "entries", limit, "number")


def _page(result: R, field: str, limit: int, cursor_field: str) -> R:
    """Cut the list `field` to `limit` and the size budget, with a cursor if any is left."""
    items = getattr(result, field)
    page = fit(result.model_copy(update={field: items[:limit]}), field, PAGE_BYTES)
    kept = getattr(page, field) or items[:1]
    if len(kept) == len(items):
        return result
    cursor = str(getattr(kept[-1], cursor_field))
    return result.model_copy(update={field: kept, "truncated": True, "next_cursor": cursor})
