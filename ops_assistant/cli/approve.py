import logging
import signal
import sys
import termios
from contextlib import suppress
from functools import partial

import click

from ops_assistant.cli.options import config_option
from ops_common.access import Access, AccessDeniedError
from ops_common.errors import UserError
from ops_common.identity import Caller, os_account
from ops_common.logging import configure_logging
from ops_common.settings import Settings
from ops_common.text import printable
from ops_common.units import short_name
from ops_service_mgmt.gate.gate import Gate
from ops_service_mgmt.gate.operation import WAITING, Operation
from ops_service_mgmt.gate.people import actor_for, has_say, login_account, require_say
from ops_service_mgmt.gate.views import result_for
from ops_service_mgmt.host import Host


@click.command()
@click.argument("operation_id", metavar="[ID]", required=False)
@click.option("--decline", is_flag=True, help="Say no instead.")
@config_option
def approve(operation_id: str | None, decline: bool, settings: Settings) -> None:
    """Approve a restart that waits for a person. With no ID, list those that wait."""
    configure_logging(logging.WARNING)
    gate = Gate(Host(settings, Access(settings)))
    if operation_id:
        _decide(gate, gate.host.run(lambda: gate.get(operation_id)), yes=not decline)
        return
    waiting = gate.host.run(lambda: _waiting(gate))
    if len(waiting) == 1 and not decline and _on_a_terminal():
        _decide(gate, waiting[0], yes=True)
        return
    for operation in waiting:
        _show(
            f"{operation.id}  {operation.action} {operation.subject}  for "
            f"{operation.requester.user}, until {operation.expires_at.astimezone():%H:%M:%S}"
        )
    hint = "Next: ops-assistant approve ID" if waiting else "Nothing waits for approval."
    click.echo(hint, err=True)


async def _waiting(gate: Gate) -> list[Operation]:
    await gate.settle()
    return await gate.store.in_states(["pending_approval"])


def _decide(gate: Gate, operation: Operation, yes: bool) -> None:
    if yes and not _on_a_terminal():
        raise UserError("A person must approve this in a terminal. It takes no piped answer.")
    # This account or, after sudo, the one that logged in.
    accounts = filter(None, [os_account(), login_account()])
    actors = [actor_for(Caller(account, via="terminal")) for account in accounts]
    actor = next((it for it in actors if has_say(gate.host, it, operation, yes)), actors[-1])
    if yes and operation.state in WAITING:
        try:
            require_say(gate.host, actor, operation, yes)
        except AccessDeniedError as error:
            # Not left to `decide`: by then they may have a say, and have read nothing.
            gate.host.run(partial(gate.refuse, actor, operation, error))
        _require_its_name(operation)
    signal.signal(signal.SIGINT, lambda *_: _show(" An approved restart goes on to its end."))
    ended = gate.host.run(lambda: gate.decide(actor, operation.id, yes, _report, in_client=False))
    result = result_for(gate.host, actor, ended)
    _show("\n  ".join([result.message, *result.last_log_lines]))
    sys.exit(1 if result.outcome in ("unhealthy", "failed") else 0)


def _require_its_name(operation: Operation) -> None:
    # Whatever was typed or pasted before the summary appeared is no answer to it.
    termios.tcflush(sys.stdin, termios.TCIFLUSH)
    _show(operation.summary + "\n")
    question = f"To approve, type the service's name ({operation.service})"
    typed = click.prompt(question, default="", show_default=False)
    if short_name(typed.strip()) != operation.service:
        raise UserError(f"That is not its name. Nothing was done, and {operation.id} still waits.")


def _on_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


async def _report(operation: Operation) -> None:
    with suppress(OSError):  # The terminal is gone; the restart goes on.
        _show(operation.message)


def _show(text: str) -> None:
    click.echo(printable(text))
