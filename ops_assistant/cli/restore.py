from pathlib import Path

import click

from ops_assistant import backup
from ops_assistant.cli.options import config_option
from ops_common.errors import UserError
from ops_common.settings import Settings


@click.command()
@click.argument("archive", type=click.Path(path_type=Path))
@config_option
def restore(archive: Path, settings: Settings) -> None:
    """Unpack a backup into an empty state folder."""
    try:
        backup.restore(archive, settings.state_dir)
    except OSError as error:
        place = error.filename or settings.state_dir  # A failed write names no file.
        raise UserError(f"Nothing was restored. {place}: {error.strerror}.") from error
    click.echo(f"Restored {settings.state_dir}. Revoke again what was revoked since the backup.")
