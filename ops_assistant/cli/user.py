import sys

import click

from ops_assistant.accounts import passwords, tokens, users
from ops_assistant.cli.options import config_option
from ops_assistant.store.database import one_transaction
from ops_common.settings import Settings


@click.group()
def user() -> None:
    """Manage the hub's users. What they may do is in the access rules."""


@user.command()
@click.argument("name")
@config_option
def add(name: str, settings: Settings) -> None:
    """Add a user."""
    with one_transaction(settings) as db:
        users.ensure(db, name)
    click.echo(f"Added {name}. For a sign-in link: ops-assistant user link {name}", err=True)


@user.command()
@click.argument("name")
@config_option
def link(name: str, settings: Settings) -> None:
    """Print a sign-in link that works once, within an hour."""
    with one_transaction(settings) as db:
        address = tokens.create_link(db, name, settings.web.url)
    click.echo(address)


@user.command()
@click.argument("name")
@config_option
def password(name: str, settings: Settings) -> None:
    """Set a user's password, from a prompt or standard input, and sign them out everywhere."""
    if sys.stdin.isatty():
        chosen = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        chosen = sys.stdin.buffer.readline().decode("utf-8-sig", "replace").rstrip("\r\n")
    with one_transaction(settings) as db:
        passwords.set_password(db, name, chosen)
    click.echo(f"Set the password of {name}.", err=True)


@user.command("list")
@config_option
def list_users(settings: Settings) -> None:
    """List the users."""
    with one_transaction(settings) as db:
        for name, has_password in users.listing(db).items():
            click.echo(f"{name}  (has a password)" if has_password else name)


@user.command()
@click.argument("name")
@config_option
def remove(name: str, settings: Settings) -> None:
    """Remove a user at once, with their sessions, tokens and conversations."""
    with one_transaction(settings) as db:
        users.remove(db, name)
    click.echo(f"Removed {name}. The audit record keeps what they did.", err=True)
