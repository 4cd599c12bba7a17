import logging
import sys
from contextlib import aclosing, suppress

import anyio
import click

from ops_assistant.cli.options import config_option
from ops_common.access import Access
from ops_common.errors import UserError
from ops_common.identity import Caller, os_account
from ops_common.logging import configure_logging
from ops_common.settings import Settings
from ops_common.settings.services import short_name
from ops_common.text import printable
from ops_service_mgmt.gate.database import Database
from ops_service_mgmt.gate.gate import Gate
from ops_service_mgmt.gate.operation import WAITING, Actor, Operation
from ops_service_mgmt.gate.people import actor_for, login_account
from ops_service_mgmt.gate.views import result_for
from ops_service_mgmt.host import Host


@click.command()
@click.argument("operation_id", metavar="[ID]", required=False)
@click.option("--decline", is_flag=True, help="Say no instead.")
@config_option
def approve(operation_id: str | None, decline: bool, settings: Settings) -> None:
    """Approve a restart that waits for a person. With no ID, list those that wait."""
    configure_logging(logging.WARNING)
    gate = Gate(Host(settings, Access(settings)), Database(settings))
    sys.exit(0 if anyio.run(_run, gate, operation_id, not decline) else 1)


async def _run(gate: Gate, operation_id: str | None, yes: bool) -> bool:
    async with aclosing(gate.host):
        if operation_id:
            return await _decide(gate, await gate.get(operation_id), yes)
        await gate.settle()
        waiting = await gate.store.in_states(["pending_approval"])
        if len(waiting) == 1 and yes and _on_a_terminal():
            return await _decide(gate, waiting[0], yes)
        for operation in waiting:
            _show(
                f"{operation.id}  {operation.action} {operation.subject}  for "
                f"{operation.requester.user}, until {operation.expires_at.astimezone():%H:%M:%S}"
            )
        hint = "Next: ops-assistant approve ID" if waiting else "Nothing waits for approval."
        click.echo(hint, err=True)
        return True


async def _decide(gate: Gate, operation: Operation, yes: bool) -> bool:
    if yes and not _on_a_terminal():
        raise UserError("A person must approve this in a terminal. It takes no piped answer.")
    actor, has_say = _person(gate, operation, yes)
    # Otherwise there is nothing to ask: the gate refuses, and records that.
    if yes and has_say and operation.state in WAITING and not await _types_the_name(operation):
        _show(f"That is not its name. Nothing was done, and {operation.id} still waits.")
        return False
    operation = await gate.decide(actor, operation.id, yes, _report, in_client=False)
    result = result_for(gate, actor, operation)
    _show("\n  ".join([result.message, *result.last_log_lines]))
    return result.outcome not in ("unhealthy", "failed")


def _person(gate: Gate, operation: Operation, yes: bool) -> tuple[Actor, bool]:
    """This account or, after sudo, the one that logged in: the first that has a say."""
    accounts = filter(None, [os_account(), login_account()])
    actors = [actor_for(Caller(account, via="terminal")) for account in accounts]
    for actor in actors:
        if gate.has_say(actor, operation, yes):
            return actor, True
    return actors[-1], False


async def _types_the_name(operation: Operation) -> bool:
    _show(operation.summary + "\n")
    typed = click.prompt(
        f"To approve, type the service's name ({operation.service})", default="", show_default=False
    )
    return short_name(typed.strip()) == operation.service


def _on_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


async def _report(operation: Operation) -> None:
    with suppress(OSError):  # The terminal is gone; the restart goes on.
        _show(operation.message)


def _show(text: str) -> None:
    click.echo(printable(text))
