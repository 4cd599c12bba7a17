"""Takes an operation from its request to its end. Every client, channel and command uses this."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, nullcontext
from datetime import UTC, datetime, timedelta
from typing import NoReturn

import structlog

from ops_common.errors import NotHereError, UserError
from ops_common.shield import shield
from ops_common.units import short_name
from ops_service_mgmt.gate.act import Progress, carry_out
from ops_service_mgmt.gate.audit import Event
from ops_service_mgmt.gate.database import Database, RecordError
from ops_service_mgmt.gate.drafting import draft, how_to_approve, same_request
from ops_service_mgmt.gate.operation import UNDER_WAY, WAITING, Actor, Operation
from ops_service_mgmt.gate.people import require_say
from ops_service_mgmt.gate.plan import require_as_summarised, review
from ops_service_mgmt.gate.store import OvertakenError, Store, event_of
from ops_service_mgmt.gate.vital import runs_this_process
from ops_service_mgmt.gate.watch import Watcher
from ops_service_mgmt.host import Host
from ops_service_mgmt.managers.base import Action
from ops_service_mgmt.text import phrase

MAX_REASON_CHARACTERS = 200

log = structlog.get_logger()


class Gate:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.store = Store(Database(host.config), host.name)
        self._watcher = Watcher(host, self.store)

    async def request(
        self, actor: Actor, name: str, action: Action, reason: str, *, client_can_ask: bool
    ) -> Operation:
        """Open an operation that waits for a person. This never acts."""
        reason = phrase(reason, MAX_REASON_CHARACTERS)
        attempt = Event(
            event="denied",
            host=self.host.name,
            service=phrase(short_name(name), 256),
            action=action,
            requester=actor.user,
            reason=reason,
            message="",
        )
        async with self._recording_refusal(attempt.by(actor)):
            await self.settle()
            plan = await review(self.host, self.store, actor.caller, name, action)
            earlier_actions = await self.store.times_acted_on(plan.service.unit)
            in_client = client_can_ask and not plan.outside
            operation = draft(self.host, actor, plan, reason, earlier_actions, in_client=in_client)
            # A model that polls by asking again must not flood the approvers.
            for earlier in await self.store.in_states(["pending_approval"]):
                if same_request(earlier, operation):
                    return earlier
            await self.store.add(operation)
        return operation

    async def decide(
        self, actor: Actor, operation_id: str, yes: bool, progress: Progress, *, in_client: bool
    ) -> Operation:
        """Take a person's answer. After the last yes that it needs, carry the operation out."""
        with shield.uninterrupted(), ExitStack() as held:
            operation = await self.get(operation_id)
            async with self._recording_refusal(event_of(operation, actor)):
                if operation.state not in (("asked",) if in_client else WAITING):
                    raise UserError(f"This question is no longer open. {operation.message}")
                if operation.overdue:  # Even if that could not be recorded.
                    raise UserError("This question has expired; ask again.")
                require_say(self.host, actor, operation, yes)
                if not yes:
                    message = (
                        f"{actor.user} declined the {operation.action} of {operation.subject}."
                    )
                    return await self.store.move(
                        operation, "declined", message, actor, decided_by=actor.user
                    )
                held.enter_context(self.store.holding(operation))
            return await self._take_yes(actor, operation, progress)

    async def refuse(self, actor: Actor, operation: Operation, error: UserError) -> NoReturn:
        """Record an answer that was turned away before `decide`."""
        async with self._recording_refusal(event_of(operation, actor)):
            raise error

    async def get(self, operation_id: str) -> Operation:
        await self.settle()
        if operation := await self.store.get(operation_id):
            return operation
        raise NotHereError(
            f"{self.host.name} has no operation {phrase(operation_id, 40)!r}. "
            f"See list_operations, and check that its server records in {self.store.database.path}."
        )

    async def settle(self) -> bool:
        """Close what expired, and move on what a dead process left. True while some is left."""
        left = False
        for operation in await self.store.in_states(WAITING + UNDER_WAY):
            try:
                if operation.state in UNDER_WAY:
                    with self.store.holding(operation):
                        left |= (await self._watcher.advance(operation)).state in UNDER_WAY
                elif operation.overdue:
                    message = (
                        f"The request to {operation.action} {operation.subject} expired; ask again."
                    )
                    await self.store.move(operation, "expired", message)
            except OvertakenError:
                continue
            except UserError as error:
                log.warning("cannot settle an operation", id=operation.id, problem=str(error))
        return left

    async def _take_yes(self, actor: Actor, waiting: Operation, progress: Progress) -> Operation:
        operation = waiting
        needs_another = waiting.state == "asked" and waiting.second_approver
        try:
            if not needs_another:
                message = f"{actor.user} agreed; checking {waiting.subject} once more."
                operation = await self.store.move(
                    waiting, "approved", message, actor, decided_by=actor.user
                )
                await progress(operation)
            caller = waiting.requester.caller if waiting.state != "asked" else actor.caller
            plan = await review(self.host, self.store, caller, waiting.unit, waiting.action)
            await require_as_summarised(waiting, plan, self.store)
            require_say(self.host, actor, waiting, yes=True)
        except (OvertakenError, RecordError):
            raise
        except UserError as error:
            await self.store.move(operation, "denied", str(error), actor)
            raise
        if not needs_another:
            ends_us = any(runs_this_process(part.service) for part in plan.parts)
            with shield.lowered() if ends_us else nullcontext():
                return await carry_out(self.host, self.store, operation, plan.service, progress)
        message = how_to_approve(self.host, waiting, f"{actor.user} confirmed, and the")
        seconds = self.host.access.settings().services.approval_seconds
        expires_at = datetime.now(UTC) + timedelta(seconds=seconds)
        return await self.store.move(
            waiting, "pending_approval", message, actor, expires_at=expires_at
        )

    @asynccontextmanager
    async def _recording_refusal(self, attempt: Event) -> AsyncIterator[None]:
        try:
            yield
        except RecordError as error:
            raise RecordError(f"{error} Nothing is restarted without a record.") from error
        except UserError as error:
            denial = {"event": "denied", "message": str(error), "time": datetime.now(UTC)}
            try:
                await self.store.note(attempt.model_copy(update=denial))
            except RecordError as problem:
                log.error("cannot record a refusal", refusal=str(error), problem=str(problem))
            raise
