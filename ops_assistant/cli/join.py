from typing import TextIO

import click

from ops_assistant.cli.options import config_option
from ops_assistant.joining.enrolling import enrol
from ops_common.settings import Settings


@click.command()
@click.argument("hub_url")
@click.argument("token")
@click.option("--ca-file", type=click.File(errors="ignore"), help="Trust these certificates.")
@config_option
def join(hub_url: str, token: str, ca_file: TextIO | None, settings: Settings) -> None:
    """Enrol this host at a hub, with a token from `host invite` there."""
    membership = enrol(hub_url, token, ca_file.read() if ca_file else None, settings.state_dir)
    click.echo(f"Joined {membership.hub_url} as {membership.name}.")
    click.echo("To connect, run: ops-assistant mcp status logs service --dial")
