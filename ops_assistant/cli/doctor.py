import logging
import sys

import click

from ops_assistant.cli.options import config_option
from ops_assistant.doctor.examination import examine
from ops_assistant.doctor.patient import Patient
from ops_common.logging import configure_logging
from ops_common.settings import Settings
from ops_common.text import one_line
from ops_service_mgmt.gate.vital import VITAL_PATTERNS

COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@click.command()
@config_option
def doctor(settings: Settings) -> None:
    """Name whatever is missing on this machine, with the fix. Exits with 1 on a fault."""
    sys.exit(0 if report_on(settings) else 1)


def report_on(settings: Settings) -> bool:
    configure_logging(logging.ERROR)
    healthy = True
    for subject, verdict in examine(Patient(settings, VITAL_PATTERNS)):
        level = click.style(f"{verdict.level:5}", fg=COLOURS[verdict.level])
        click.echo(f"{level} {subject:8}  {one_line(verdict.text)}")
        healthy &= verdict.level != "fault"
    return healthy
