"""Runs every check, so that one fault hides no other."""

import os
from collections.abc import Callable, Iterator

from ops_assistant.doctor import host, reach, units
from ops_assistant.doctor.patient import Patient
from ops_assistant.doctor.verdicts import Verdict, fault
from ops_common.errors import UserError

Check = Callable[[Patient], Iterator[Verdict]]

HOST: dict[str, Check] = {
    "settings": host.settings,
    "access": host.access,
    "journal": host.journal,
    "logs": host.log_files,
    "services": host.services,
}
UNITS: dict[str, Check] = {"install": units.files, "units": units.running, "grants": units.grants}
REACH: dict[str, Check] = {"servers": reach.servers, "openid": reach.openid, "model": reach.model}


def examine(patient: Patient) -> Iterator[tuple[str, Verdict]]:
    if patient.installed and os.geteuid() != 0:
        raise UserError("Checking the installed units needs root. Use sudo.")
    for subject, check in (HOST | (UNITS if patient.installed else {}) | REACH).items():
        try:
            for verdict in check(patient):
                yield subject, verdict
        except (UserError, OSError) as error:
            yield subject, fault(str(error))
