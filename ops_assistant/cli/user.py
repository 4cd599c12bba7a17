from contextlib import closing

import click

from ops_assistant.accounts import tokens, users
from ops_assistant.cli.options import config_option
from ops_assistant.store.database import Database
from ops_common.settings import Settings


@click.group()
def user() -> None:
    """Manage the hub's users. What they may do is in the access rules."""


@user.command()
@click.argument("name")
@config_option
def add(name: str, settings: Settings) -> None:
    """Add a user."""
    with closing(Database(settings)) as database, database.transaction() as db:
        users.ensure(db, name)
    click.echo(f"Added {name}. For a sign-in link: ops-assistant user link {name}", err=True)


@user.command()
@click.argument("name")
@config_option
def link(name: str, settings: Settings) -> None:
    """Print a sign-in link that works once, within an hour."""
    url = settings.web.origin or f"http://127.0.0.1:{settings.web.port}"
    with closing(Database(settings)) as database, database.transaction() as db:
        click.echo(tokens.create_link(db, name, url))
