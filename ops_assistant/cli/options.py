"""Options that several commands share."""

from pathlib import Path

import click

from ops_common.settings import USUAL_PLACES, load_settings

config_option = click.option(
    "--config",
    "settings",
    metavar="FILE",
    type=click.Path(path_type=Path),
    callback=lambda _context, _option, path: load_settings(path),
    help=f"The settings file. Default: {' or '.join(USUAL_PLACES)}, if there is one.",
)
