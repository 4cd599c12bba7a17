from contextlib import closing

import click

from ops_assistant.accounts import tokens
from ops_assistant.cli.options import config_option
from ops_assistant.store.database import Database
from ops_common.settings import Settings


@click.group()
def token() -> None:
    """Manage personal tokens, for the HTTP API and for MCP over HTTP."""


@token.command()
@click.argument("name")
@config_option
def create(name: str, settings: Settings) -> None:
    """Print a new token for the user NAME. It cannot be shown again."""
    with closing(Database(settings)) as database, database.transaction() as db:
        secret = tokens.create_personal_token(db, name)
    click.echo(secret)
