"""What an action would disturb, and the rules that it must pass: before the question and after."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ops_common.access import AccessDeniedError, Request
from ops_common.errors import UserError
from ops_common.identity import Caller
from ops_common.settings.access import Right
from ops_common.settings.services import UnitSettings
from ops_common.units import short_name
from ops_common.words import count, duration
from ops_service_mgmt.gate.check_command import run_check
from ops_service_mgmt.gate.operation import Operation, Target
from ops_service_mgmt.gate.store import Store
from ops_service_mgmt.gate.vital import why_vital
from ops_service_mgmt.host import Host
from ops_service_mgmt.managers.base import Action, Effect, Service
from ops_service_mgmt.text import phrase


@dataclass(frozen=True)
class Part:
    service: Service
    effect: Effect
    settings: UnitSettings
    why_vital: str | None

    @property
    def target(self) -> Target:
        return Target(unit=self.service.unit, effect=self.effect, vital=bool(self.why_vital))


@dataclass(frozen=True)
class Plan:
    """The guards of every part apply, or one could get round them through a neighbour."""

    action: Action
    parts: list[Part]
    """The service itself comes first."""
    also_starts: list[str]
    """Idle units that it needs. They lose nothing, so they take no right and have no guard."""

    @property
    def service(self) -> Service:
        return self.parts[0].service

    @property
    def targets(self) -> list[Target]:
        return [part.target for part in self.parts]

    @property
    def second_approver(self) -> bool:
        return any(part.settings.second_approver for part in self.parts)

    @property
    def outside(self) -> bool:
        return any(part.settings.approval == "outside" for part in self.parts)

    @property
    def checks(self) -> list[Part]:
        return [part for part in self.parts if part.settings.check_command]


async def draw_up(host: Host, service: Service, action: Action) -> Plan:
    def part(service: Service, effect: Effect) -> Part:
        return Part(service, effect, host.settings_of(service), why_vital(service))

    others = await host.manager.bystanders(service, action)
    own = part(service, "restarts" if action == "restart" else "reloads")
    disturbed = (part(it.service, it.effect) for it in others if it.effect != "starts")
    started = sorted(it.service.name for it in others if it.effect == "starts")
    return Plan(action, [own, *disturbed], started)


async def review(host: Host, store: Store, caller: Caller, name: str, action: Action) -> Plan:
    """A plan from live facts that passes every rule. Otherwise it raises, saying why not."""

    async def checked_plan() -> Plan:
        plan = await draw_up(host, await _find(host, caller, name), action)
        require_right(host, caller, "restart", plan.targets)
        _require_possible(plan)
        _require_no_freeze(plan)
        await _require_cooled_down(plan, store)
        return plan

    plan = await checked_plan()
    for part in plan.checks:
        await run_check(part.service.name, part.settings.check_command)
    # A check takes time, in which facts and rules can change.
    return await checked_plan() if plan.checks else plan


def require_right(host: Host, caller: Caller, right: Right, targets: list[Target]) -> None:
    for target in targets:
        request = Request(caller, right, host.name, target.unit, must_be_named=target.vital)
        if not host.access.allows(request):
            name, own = short_name(target.unit), short_name(targets[0].unit)
            spread = "" if name == own else f"{name} {target.effect} along with {own}. "
            vital = f"{name} is vital to the host, so no wildcard covers it. " * target.vital
            raise AccessDeniedError(spread + vital + host.access.refusal(request))


async def require_as_summarised(operation: Operation, plan: Plan, store: Store) -> None:
    """A yes holds only for what the person was shown."""
    service = plan.service
    same_run = (service.instance, service.pid) == (operation.old_instance, operation.old_pid)
    stopped = service.state in ("stopping", "stopped") and service.state != operation.old_state
    # A restart would replace a job that waits its turn, such as someone's stop.
    queued = service.job not in (None, operation.old_job)
    acted_on = await store.times_acted_on(operation.unit) != operation.earlier_actions
    stricter = plan.second_approver and not operation.second_approver
    if stopped or queued or acted_on or not same_run:
        change = f"{service.name} was restarted, reloaded or stopped"
    elif added := _effects(plan) - _effects(operation):
        change = f"it has come to affect {', '.join(sorted(name for name, _ in added))}"
    elif stricter or (plan.outside and operation.state == "asked"):
        change = "the settings have come to demand another kind of approval"
    else:
        return
    raise UserError(f"Since the summary, {change}. Nothing was done; ask again.")


def _effects(source: Plan | Operation) -> set[tuple[str, Effect]]:
    disturbed = {(short_name(target.unit), target.effect) for target in source.targets}
    return disturbed | {(name, "starts") for name in source.also_starts}


async def _find(host: Host, caller: Caller, name: str) -> Service:
    try:
        return await host.find(caller, name)
    except UserError:
        # For someone who may restart nothing, that is the first thing to fix.
        if not host.access.allows(Request(caller, "restart", host.name)):
            host.access.require(Request(caller, "restart", host.name, phrase(name, 256)))
        raise


def _require_possible(plan: Plan) -> None:
    service = plan.service
    if service.load_problem:
        raise UserError(f"Cannot {plan.action} {service.name}: its unit is {service.load_problem}.")
    if plan.action == "restart" and not service.can_restart:
        raise UserError(f"{service.unit} is not a service that may be restarted by hand.")
    if plan.action == "reload" and not (service.can_reload and service.is_up):
        why = f"is {service.state}" if service.can_reload else "has no way to reload"
        raise UserError(f"{service.name} {why}. Restart it instead.")


def _require_no_freeze(plan: Plan) -> None:
    now = datetime.now(UTC)
    for part in plan.parts:
        for window in part.settings.freeze:
            if window.covers(now):
                zone = f" {window.timezone}" if window.timezone else ""
                reason = f" ({window.reason})" if window.reason else ""
                raise UserError(
                    f"{part.service.name} is under a freeze from {window.start} to {window.end}"
                    f"{zone}{reason}. Wait for its end, or lift it under services in the settings."
                )


async def _require_cooled_down(plan: Plan, store: Store) -> None:
    now = datetime.now(UTC)
    for part in plan.parts:
        limit = part.settings.cooldown
        start = now - timedelta(seconds=limit.within_seconds)
        recent = await store.acted_since(part.service.unit, start)
        times = sorted(past.acted_at or now for past in recent if past.action == plan.action)
        if len(times) >= limit.after_restarts:
            wait = (times[-limit.after_restarts] - start).total_seconds()
            raise UserError(
                f"{part.service.name} is in a cooldown after {count(len(times), plan.action)} "
                f"within {duration(limit.within_seconds)}. Find the cause with "
                f"check_service_health, or try again in {duration(wait + 0.5)}."
            )
