import sys
from pathlib import Path

import click

from ops_assistant.cli.doctor import report_on
from ops_assistant.deployment.installing import Installation
from ops_assistant.deployment.layout import SETTINGS, parts_for
from ops_common.settings import load_settings
from ops_service_mgmt.gate.vital import VITAL_PATTERNS


@click.command()
@click.option("--dry-run", is_flag=True, help="Show each file and command, and change nothing.")
@click.option("--config", type=Path, metavar="FILE", help=f"Default: {SETTINGS}.")
def install(dry_run: bool, config: Path | None) -> None:
    """Run the hub and the three servers as confined systemd units.

    A host that joined a hub, or has auth.hub_key, gets no hub of its own. Run this again after an
    upgrade, or after changing which services may be restarted.
    """
    path = config or SETTINGS
    is_first = not (config or SETTINGS.exists())
    installation = Installation(None if is_first else load_settings(path), VITAL_PATTERNS)
    if dry_run:
        click.echo("\n".join(installation.preview()))
        return
    installation.apply(click.echo)
    click.echo()
    settings = load_settings(path)
    if not report_on(settings):
        sys.exit(1)
    if "hub" in parts_for(settings):
        url = settings.web.url
        click.echo(f"\nThe hub is at {url}. Add a person with: ops-assistant user add NAME")
