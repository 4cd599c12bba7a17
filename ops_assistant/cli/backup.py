from pathlib import Path

import click

from ops_assistant.backup import back_up
from ops_assistant.cli.options import config_option
from ops_common.errors import UserError
from ops_common.settings import Settings


@click.command()
@click.argument("archive", type=click.Path(path_type=Path))
@config_option
def backup(archive: Path, settings: Settings) -> None:
    """Copy keys, conversations, accounts and the audit record to a new .tar.gz file."""
    try:
        count = back_up(settings.state_dir, archive)
    except OSError as error:
        place = error.filename or archive  # A failed write names no file.
        raise UserError(f"No backup was made. {place}: {error.strerror}.") from error
    click.echo(f"Saved {count} files from {settings.state_dir} to {archive}. Keep it secret.")
    if settings.database_url:
        click.echo("The database at database_url is not in it. Save that with pg_dump.")
