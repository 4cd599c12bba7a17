import click

from ops_assistant.accounts import tokens
from ops_assistant.cli.options import config_option
from ops_assistant.store.database import one_transaction
from ops_common.settings import Settings


@click.group()
def token() -> None:
    """Manage personal tokens, for the HTTP API and for MCP over HTTP."""


@token.command()
@click.argument("name")
@config_option
def create(name: str, settings: Settings) -> None:
    """Print a new token for the user NAME. It cannot be shown again."""
    with one_transaction(settings) as db:
        secret = tokens.create_personal_token(db, name)
    click.echo(secret)
    click.echo(f"To revoke it: ops-assistant token revoke {tokens.id_of(secret)}", err=True)


@token.command("list")
@config_option
def list_tokens(settings: Settings) -> None:
    """List each token's id, when it was made, and its user."""
    with one_transaction(settings) as db:
        for record in tokens.list_personal_tokens(db):
            click.echo(f"{record.id}  {record.created_at:%Y-%m-%d %H:%M} UTC  {record.user}")


@token.command()
@click.argument("token_or_id")
@config_option
def revoke(token_or_id: str, settings: Settings) -> None:
    """End a token at once. Give its id, or the token itself."""
    with one_transaction(settings) as db:
        tokens.revoke_personal_token(db, token_or_id)
    click.echo("Revoked.", err=True)
