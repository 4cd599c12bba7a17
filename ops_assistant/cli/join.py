from pathlib import Path
from typing import TextIO

import click

from ops_assistant.cli.install import install
from ops_assistant.deployment.layout import SETTINGS, STATE_DIR
from ops_assistant.joining.enrolling import enrol
from ops_common.settings import load_settings


@click.command()
@click.argument("hub_url")
@click.argument("token")
@click.option("--ca-file", type=click.File(errors="ignore"), help="Trust these certificates.")
@click.option("--install", "as_units", is_flag=True, help="Then run the servers as systemd units.")
@click.option("--config", type=Path, metavar="FILE", help="The settings file.")
@click.pass_context
def join(
    context: click.Context,
    hub_url: str,
    token: str,
    ca_file: TextIO | None,
    as_units: bool,
    config: Path | None,
) -> None:
    """Enrol this host at a hub, with a token from `host invite` there."""
    state_dir = STATE_DIR if as_units else load_settings(config).state_dir
    membership = enrol(hub_url, token, ca_file.read() if ca_file else None, state_dir)
    click.echo(f"Joined {membership.hub_url} as {membership.name}.")
    if as_units:
        context.invoke(install, config=config)
        click.echo(f"\nWho may do what here is decided by access.rules in {config or SETTINGS}.")
    else:
        click.echo("To connect, run: ops-assistant mcp status logs service --dial")
