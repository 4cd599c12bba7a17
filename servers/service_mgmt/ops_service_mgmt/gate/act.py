"""The one place where a service is restarted."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

import anyio

from ops_common.errors import UserError
from ops_service_mgmt.gate.operation import UNDER_WAY, Operation
from ops_service_mgmt.gate.store import Store
from ops_service_mgmt.gate.watch import POLL_SECONDS, Watcher
from ops_service_mgmt.host import Host
from ops_service_mgmt.managers.base import ActionFailedError, Service

MANAGER_SILENCE_SECONDS = 10

Progress = Callable[[Operation], Awaitable[None]]


async def carry_out(
    host: Host, store: Store, operation: Operation, service: Service, progress: Progress
) -> Operation:
    # If the intent cannot be recorded, this raises and nothing happens.
    message = f"{operation.action.title()}ing {operation.subject}."
    operation = await store.move(operation, "acting", message, acted_at=datetime.now(UTC))
    await progress(operation)
    watcher = Watcher(host, store)
    try:
        operation = await _act(host, watcher, operation, service)
        if operation.state == "watching":
            await progress(operation)
        return await _watch(watcher, operation)
    except UserError as error:
        raise UserError(
            f"The {operation.action} of {operation.subject} was begun, and its result is not "
            f"known yet: ask get_operation about {operation.id}. {error}"
        ) from error


async def _act(host: Host, watcher: Watcher, operation: Operation, service: Service) -> Operation:
    try:
        await host.manager.act(service, operation.action)
        service = await watcher.look_at(operation.unit)
    except ActionFailedError as error:
        return await watcher.failed(operation, str(error).rstrip("."))
    except UserError:
        # Contact was lost, as when D-Bus itself restarts. The watcher finds out the rest.
        return operation
    return await watcher.begin(operation, service, datetime.now(UTC))


async def _watch(watcher: Watcher, operation: Operation) -> Operation:
    last_heard = anyio.current_time()
    while operation.state in UNDER_WAY:
        await anyio.sleep(POLL_SECONDS)
        try:
            operation = await watcher.advance(operation)
            last_heard = anyio.current_time()
        except UserError:
            if anyio.current_time() - last_heard > MANAGER_SILENCE_SECONDS:
                raise
    return operation
