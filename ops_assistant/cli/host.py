import re

import click

from ops_assistant.cli.options import config_option
from ops_assistant.hub_key import load_hub_key
from ops_assistant.joining.invitation import Invitation
from ops_assistant.store import hosts
from ops_assistant.store.database import one_transaction
from ops_common.errors import UserError
from ops_common.settings import Settings


def _parse_labels(_context: object, _argument: object, words: tuple[str, ...]) -> dict[str, str]:
    for word in words:
        if not re.fullmatch(r"[\w./-]+=[\w./-]+", word):
            raise click.BadParameter(f"{word!r} is no label. Write KEY=VALUE, such as role=web.")
    return dict(word.split("=") for word in words)


labels_argument = click.argument(
    "labels", metavar="[KEY=VALUE]...", nargs=-1, callback=_parse_labels
)


@click.group()
def host() -> None:
    """Manage the hosts that join this hub."""


@host.command()
@click.argument("name")
@labels_argument
@config_option
def invite(name: str, labels: dict[str, str], settings: Settings) -> None:
    """Print the token with which one host joins as NAME. It works once, within 15 minutes."""
    if name in (settings.host_name, *settings.fleet.hosts):
        raise UserError(f"{name} is already a host in the hub's settings. Choose another name.")
    key = load_hub_key(settings)
    with one_transaction(settings) as db:
        secret = hosts.invite(db, name, labels)
    url = settings.web.origin or "HUB_URL"
    click.echo(f"On {name}, run: ops-assistant join {url} TOKEN --install", err=True)
    click.echo(Invitation(name, secret, key.public))


@host.command("list")
@config_option
def list_hosts(settings: Settings) -> None:
    """List the joined hosts, with their labels and the servers that are connected."""
    with one_transaction(settings) as db:
        for name, joined in hosts.all_hosts(db).items():
            connected = "+".join(sorted(key for key, session in joined.sessions.items() if session))
            labels = " ".join(f"{key}={value}" for key, value in joined.labels.items())
            click.echo(f"{name}\t{connected or 'not connected'}\t{labels}")


@host.command()
@click.argument("name")
@labels_argument
@config_option
def label(name: str, labels: dict[str, str], settings: Settings) -> None:
    """Replace a host's labels."""
    with one_transaction(settings) as db:
        hosts.relabel(db, name, labels)


@host.command()
@click.argument("name")
@config_option
def remove(name: str, settings: Settings) -> None:
    """Revoke a host or its invitation. A running hub drops it within two seconds."""
    with one_transaction(settings) as db:
        hosts.remove(db, name)
