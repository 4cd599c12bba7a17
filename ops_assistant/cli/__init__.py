"""The `ops-assistant` command: the only place that wires parts together."""

import gc
import sys
from importlib import import_module

import click

from ops_common.errors import UserError, first_cause

# Each lives in the module of its name and is imported only when run, to keep start-up short.
COMMANDS = [
    "access",
    "approve",
    "ask",
    "audit",
    "backup",
    "connect",
    "doctor",
    "host",
    "install",
    "join",
    "mcp",
    "restore",
    "serve",
    "token",
    "user",
]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        # Imports make no garbage, and collecting during them costs a fifth of the start-up.
        gc.disable()
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        gc.freeze()
        gc.enable()
        return command


@click.group(cls=_Commands)
@click.version_option(package_name="ops-assistant")
def cli() -> None:
    """Find out why a service fails, and restart it once you confirm."""


def main() -> None:
    try:
        cli(prog_name="ops-assistant")
    except* UserError as errors:
        click.echo(f"Error: {first_cause(errors)}", err=True)
    sys.exit(1)
