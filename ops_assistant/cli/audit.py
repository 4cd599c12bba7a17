import logging
from typing import get_args

import click

from ops_assistant.cli.options import config_option
from ops_common.access import Access
from ops_common.errors import UserError
from ops_common.logging import configure_logging
from ops_common.settings import Settings
from ops_common.text import one_line
from ops_common.words import count
from ops_logs.arguments import read_window
from ops_service_mgmt.gate import audit as record
from ops_service_mgmt.gate.database import Database
from ops_service_mgmt.gate.gate import Gate
from ops_service_mgmt.gate.operation import State
from ops_service_mgmt.host import Host


@click.group(invoke_without_command=True)
@click.option("--service", default="", help="Only this service.")
@click.option("--user", default="", help="Only what this user asked for or decided.")
@click.option("--event", type=click.Choice(get_args(State)), help="Only this kind of entry.")
@click.option("--operation", metavar="ID", default="", help="Only this operation.")
@click.option("--since", metavar="TIME", default="", help="An ISO time, or a duration such as 2h.")
@click.option("--until", metavar="TIME", default="", help="An ISO time, or a duration.")
@click.option("--json", "as_json", is_flag=True, help="Export whole entries as JSON lines.")
@config_option
@click.pass_context
def audit(
    context: click.Context,
    service: str,
    user: str,
    event: str | None,
    operation: str,
    since: str,
    until: str,
    as_json: bool,
    settings: Settings,
) -> None:
    """Show who asked for which restart, who agreed and what came of it, oldest first."""
    configure_logging(logging.WARNING)
    context.obj = settings
    if context.invoked_subcommand:
        return
    wanted = record.Filter(
        service=service,
        user=user,
        event=event or "",
        operation_id=operation,
        window=read_window(since, until),
    )
    gate = Gate(Host(settings, Access(settings)))
    if not gate.store.database.exists():
        click.echo(f"Nothing has been recorded in {settings.state_dir}.", err=True)
    gate.host.run(gate.settle)
    for entry in record.entries(gate.store.database, wanted):
        click.echo(entry.model_dump_json() if as_json else _line(entry))


@audit.command()
@click.option("--hash", "known_hash", metavar="HASH", help="From an earlier run, kept elsewhere.")
@config_option
@click.pass_context
def verify(context: click.Context, known_hash: str | None, settings: Settings) -> None:
    """Check that no entry was edited or removed."""
    # `audit --config FILE verify` names the file too.
    if context.get_parameter_source("settings") is click.ParameterSource.DEFAULT:
        settings = context.obj
    database = Database(settings)
    if not database.exists():
        raise UserError(f"There is no record at {database.path}. Check --config and state_dir.")
    number, last_hash = record.verify(database, known_hash)
    click.echo(f"Intact: {count(number, 'entry', 'entries')}. Last hash: {last_hash or 'none'}")


def _line(entry: record.Entry) -> str:
    who = f"{entry.user} ({entry.via})" if entry.user else "-"
    reason = f' Reason: "{entry.reason}"' if entry.reason and entry.user == entry.requester else ""
    return (
        f"{entry.time:%Y-%m-%dT%H:%M:%SZ}  {entry.operation_id or '-':12}  {entry.event:16}  "
        + one_line(f"{entry.service}  {who}: {entry.message}{reason}")
    )
