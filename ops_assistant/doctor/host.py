"""Whether the servers can do their work on this machine."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from glob import iglob
from itertools import islice
from pathlib import Path

from ops_assistant.deployment import machine
from ops_assistant.deployment.grants import is_glob
from ops_assistant.doctor.patient import Patient
from ops_assistant.doctor.verdicts import Verdict, fault, note, ok
from ops_common.access import written_rules
from ops_common.units import short_name, unit_name
from ops_common.words import count

MAX_LOG_FILES = 500
JOURNALS = ("/var/log/journal/*/system.journal", "/run/log/journal/*/system.journal")
SYSTEM_BUS = Path("/run/dbus/system_bus_socket")


def settings(patient: Patient) -> Iterator[Verdict]:
    path, state = patient.settings.path, patient.settings.state_dir
    yield ok(f"{path} is valid.") if path else note("There is no file, so the defaults apply.")
    nearest = next(folder for folder in (state, *state.parents) if os.path.exists(folder))  # noqa: PTH110
    if not (patient.installed or (nearest.is_dir() and os.access(nearest, os.W_OK))):
        yield fault(f"Cannot write in {nearest}. Set state_dir to a folder of this account's.")
    if (key := patient.settings.auth.hub_key) and not re.fullmatch(r"[\w-]{43}=", key):
        yield fault("auth.hub_key is not a key. `sudo ops-assistant doctor` on the hub prints it.")


def access(patient: Patient) -> Iterator[Verdict]:
    if patient.installed and not written_rules(patient.settings).grants_read:
        yield fault("No rule grants read, so nobody can ask anything. Add one under access.rules.")
    host = patient.settings.host_name
    if patient.restartable:
        yield ok(f"Rules allow restarts on {host} of: {', '.join(patient.restartable)}.")
    else:
        yield note(
            f"No rule allows a restart on {host}. To allow some, add one under access.rules."
        )


def journal(patient: Patient) -> Iterator[Verdict]:
    if not patient.settings.logs.journal:
        return
    files = [file for pattern in JOURNALS for file in _matches(pattern)]
    if not (shutil.which("journalctl") and machine.has_systemd()):
        yield note("This machine has no journal. Set logs.journal to false.")
    elif not files or patient.out_of_reach("logs", "-r", *files):
        account = patient.account("logs")
        yield fault(f"{account} cannot read it. Run: usermod -aG systemd-journal {account}")
    else:
        yield ok("It can be read.")


def log_files(patient: Patient) -> Iterator[Verdict]:
    account = patient.account("logs")
    for name, source in (patient.settings.logs.sources or {}).items():
        found = [path for each in source.paths for path in _matches(str(each), f"{each}/*")]
        # A glob needs its folder listed, too.
        folders = {path.parent for path in found if path not in source.paths}
        if not any(map(os.path.isfile, found)):
            yield fault(
                f"{name}: {account} finds no file at {', '.join(map(str, source.paths))}. "
                f"Correct logs.sources.{name}.paths, or the folder's permissions."
            )
        elif denied := patient.out_of_reach("logs", "-r", *found, *folders):
            yield fault(
                f"{name}: {account} cannot read {denied[0]}. Let it into the folders above, and "
                "add it to the file's group or run: "
                + shlex.join(["setfacl", "-m", f"u:{account}:rX", denied[0]])
            )
        else:
            yield ok(f"{name}: {count(sum(map(os.path.isfile, found)), 'file')} can be read.")


def services(patient: Patient) -> Iterator[Verdict]:
    section, account = patient.settings.services, patient.account("service")
    for name, unit in section.units.items():
        for command in unit.check_command[:1]:
            if patient.out_of_reach("service", "-x", Path(shutil.which(command) or command)):
                yield fault(f"{account} cannot run {command}. Correct {name}'s check_command.")
    yield from _systemd(patient) if section.manager == "systemd" else _supervisor(patient)


def _systemd(patient: Patient) -> Iterator[Verdict]:
    if not machine.has_systemd():
        yield (fault if patient.restartable else note)(
            "systemd does not run this machine, so no service can be checked or restarted. "
            "If supervisord runs them, set services.manager to supervisor."
        )
        return
    if not SYSTEM_BUS.exists():
        yield fault("D-Bus does not run. Install dbus, and run: systemctl start dbus")
        return
    yield ok("systemd and D-Bus run.")
    for name in patient.restartable:
        if not is_glob(name):
            unit = machine.show(unit_name(name), "Id", "LoadState")
            if unit["LoadState"] == "not-found":
                yield note(f"A rule names {name}, which this machine lacks. Check its spelling.")
            elif unit["Id"] != unit_name(name):
                yield fault(f"{name} is an alias. In the rules, write {short_name(unit['Id'])}.")
    if patient.restartable and not patient.installed and os.geteuid() != 0:
        yield note(
            f"systemd restarts nothing for {patient.account('service')} unless polkit allows it. "
            "`sudo ops-assistant install` sets up an account that may."
        )


def _supervisor(patient: Patient) -> Iterator[Verdict]:
    url = patient.settings.services.supervisor_url
    if not url.startswith("unix://"):
        yield note(f"supervisord at {url} was not tried. Run: ops-assistant ask /services")
    elif patient.out_of_reach("service", "-w", Path(url.removeprefix("unix://"))):
        yield fault(
            f"{patient.account('service')} cannot open {url}. Start supervisord, and check "
            "services.supervisor_url and chown and chmod under its [unix_http_server]."
        )
    else:
        yield ok(f"{url} can be opened.")


def _matches(*patterns: str) -> list[Path]:
    found = (Path(path) for each in patterns for path in iglob(each, recursive=True))  # noqa: PTH207
    return list(islice(found, MAX_LOG_FILES))
