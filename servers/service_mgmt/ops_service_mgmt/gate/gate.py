"""Takes an operation from its request to its end. Every client, channel and command uses this."""

import secrets
import shlex
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager
from datetime import UTC, datetime, timedelta

import anyio
import structlog

from ops_common.access import AccessDeniedError
from ops_common.errors import UserError
from ops_common.settings.services import short_name
from ops_service_mgmt.gate import people
from ops_service_mgmt.gate.audit import Event
from ops_service_mgmt.gate.database import Database, RecordError
from ops_service_mgmt.gate.operation import UNDER_WAY, WAITING, Actor, Operation
from ops_service_mgmt.gate.plan import Plan, require_as_summarised, require_right, review
from ops_service_mgmt.gate.shield import uninterrupted
from ops_service_mgmt.gate.store import OvertakenError, Store, event_of
from ops_service_mgmt.gate.summary import summarise
from ops_service_mgmt.gate.watch import Watcher
from ops_service_mgmt.host import Host
from ops_service_mgmt.managers.base import Action, ActionFailedError
from ops_service_mgmt.text import phrase

MAX_REASON_CHARACTERS = 200
POLL_SECONDS = 0.1
MANAGER_SILENCE_SECONDS = 10

Progress = Callable[[Operation], Awaitable[None]]

log = structlog.get_logger()


class Gate:
    def __init__(self, host: Host, database: Database) -> None:
        self.host = host
        self.store = Store(database)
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
            operation = self._draft(actor, plan, reason, client_can_ask and not plan.outside)
            # A model that polls by asking again must not flood the approvers.
            for earlier in await self.store.in_states(["pending_approval"]):
                if _same_request(earlier, operation):
                    return earlier
            await self.store.add(operation)
        return operation

    async def decide(
        self, actor: Actor, operation_id: str, yes: bool, progress: Progress, *, in_client: bool
    ) -> Operation:
        """Take a person's answer. After the last yes that it needs, carry the operation out."""
        with uninterrupted(), ExitStack() as held:
            operation = await self.get(operation_id)
            async with self._recording_refusal(event_of(operation, actor)):
                if operation.state not in (("asked",) if in_client else WAITING):
                    raise UserError(f"This question is no longer open. {operation.message}")
                self._require_say(actor, operation, yes)
                if not yes:
                    message = (
                        f"{actor.user} declined the {operation.action} of {operation.subject}."
                    )
                    return await self.store.move(
                        operation, "declined", message, actor, decided_by=actor.user
                    )
                held.enter_context(self.store.holding(operation))
            return await self._take_yes(actor, operation, progress)

    def has_say(self, actor: Actor, operation: Operation, yes: bool) -> bool:
        try:
            self._require_say(actor, operation, yes)
        except AccessDeniedError:
            return False
        return True

    def _require_say(self, actor: Actor, operation: Operation, yes: bool) -> None:
        """Raise unless `actor` is one who may give this answer."""
        rules, requester = self.host.access.current(), operation.requester
        own = people.is_surely(actor, requester, rules)
        if operation.state == "asked":
            if not own:
                raise AccessDeniedError(f"Only {requester.user}, who was asked, may answer.")
        elif yes and operation.second_approver:
            if people.may_be(actor, requester, rules):
                raise AccessDeniedError(
                    f"A second person must approve this, and {actor.user} counts as its "
                    f"requester, {requester.user}. Ask someone else who has the approve right."
                )
            require_right(self.host, actor.caller, "approve", operation.targets)
        elif not own:
            require_right(self.host, actor.caller, "approve", operation.targets)

    async def get(self, operation_id: str) -> Operation:
        await self.settle()
        if operation := await self.store.get(operation_id):
            return operation
        raise UserError(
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
                elif operation.expires_at <= datetime.now(UTC):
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
            self._require_say(actor, waiting, yes=True)
        except (OvertakenError, RecordError):
            raise
        except UserError as error:
            await self.store.move(operation, "denied", str(error), actor)
            raise
        if not needs_another:
            return await self._carry_out(operation, plan, progress)
        message = self._how_to_approve(waiting, f"{actor.user} confirmed, and the")
        expires_at = _after(self.host.access.settings().services.approval_seconds)
        return await self.store.move(
            waiting, "pending_approval", message, actor, expires_at=expires_at
        )

    async def _carry_out(self, operation: Operation, plan: Plan, progress: Progress) -> Operation:
        message = f"{operation.action.title()}ing {operation.subject}."
        operation = await self.store.move(operation, "acting", message, acted_at=datetime.now(UTC))
        await progress(operation)
        try:
            return await self._watch(await self._act(operation, plan), progress)
        except UserError as error:
            raise UserError(
                f"The {operation.action} of {operation.subject} was begun, and its result is not "
                f"known yet: ask get_operation about {operation.id}. {error}"
            ) from error

    async def _act(self, operation: Operation, plan: Plan) -> Operation:
        try:
            await self.host.manager.act(plan.service, operation.action)
            service = await self.host.manager.describe(operation.unit)
        except ActionFailedError as error:
            message = f"Could not {operation.action} {operation.subject}: {str(error).rstrip('.')}."
            return await self._watcher.give_up(operation, "failed", message)
        except UserError:
            # Contact was lost, as when D-Bus itself restarts. The watcher finds out the rest.
            return operation
        return await self._watcher.begin(operation, service, datetime.now(UTC))

    async def _watch(self, operation: Operation, progress: Progress) -> Operation:
        if operation.state == "watching":
            await progress(operation)
        last_heard = anyio.current_time()
        while operation.state in UNDER_WAY:
            await anyio.sleep(POLL_SECONDS)
            try:
                operation = await self._watcher.advance(operation)
                last_heard = anyio.current_time()
            except UserError:
                if anyio.current_time() - last_heard > MANAGER_SILENCE_SECONDS:
                    raise
        return operation

    def _draft(self, actor: Actor, plan: Plan, reason: str, in_client: bool) -> Operation:
        settings, service = self.host.access.settings().services, plan.service
        operation = Operation(
            id=secrets.token_hex(6),
            state="asked",
            message=f"{actor.user} is asked to confirm a {plan.action} of {service.name}.",
            action=plan.action,
            host=self.host.name,
            service=service.name,
            targets=plan.targets,
            requester=actor,
            reason=reason,
            summary=summarise(self.host, plan, actor, reason),
            second_approver=plan.second_approver,
            created_at=datetime.now(UTC),
            expires_at=_after(settings.confirm_seconds if in_client else settings.approval_seconds),
            old_instance=service.instance,
            old_pid=service.pid,
            old_state=service.state,
        )
        if in_client:
            return operation
        message = self._how_to_approve(operation, "Nothing was done yet: the")
        return operation.model_copy(update={"state": "pending_approval", "message": message})

    def _how_to_approve(self, operation: Operation, lead: str) -> str:
        path = self.host.access.settings().path
        command = [
            "ops-assistant",
            "approve",
            operation.id,
            *([f"--config={path}"] if path else []),
        ]
        who = "a second person" if operation.second_approver else "a person"
        return (
            f"{lead} {operation.action} of {operation.subject} waits for {who} to approve it, on "
            f"the hub's approvals page or in a terminal there with `{shlex.join(command)}`."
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


def _after(seconds: float) -> datetime:
    return datetime.now(UTC) + timedelta(seconds=seconds)


def _same_request(one: Operation, other: Operation) -> bool:
    essentials = {"requester", "action", "targets", "second_approver", "old_instance", "old_pid"}
    return other.state == one.state and all(
        getattr(one, key) == getattr(other, key) for key in essentials
    )
