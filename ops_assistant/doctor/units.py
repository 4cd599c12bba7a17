"""Whether the installed units match the settings, run, and stay confined."""

import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from ops_assistant.deployment import machine
from ops_assistant.deployment.layout import GROUP, parts_for, unit_of
from ops_assistant.deployment.plan import planned_files
from ops_assistant.doctor.patient import Patient
from ops_assistant.doctor.verdicts import Verdict, fault, note, ok
from ops_common import program

MAX_EXPOSURE = 3.0
# Before this, polkit could grant all units or none.
POLKIT_WITH_RULES = 106


def files(patient: Patient) -> Iterator[Verdict]:
    planned = planned_files(patient.settings, patient.vital)
    if stale := [str(file.path) for file in planned if not file.is_current()]:
        yield fault(f"Out of date: {', '.join(stale)}. Run: ops-assistant install")
    else:
        yield ok("The units and grants match the settings.")
    rules = patient.settings.access.file
    for path in patient.out_of_reach("logs", "-r", *filter(None, [patient.settings.path, rules])):
        yield fault(
            f"The units cannot read {path}. Let them into its folder, and run: "
            f"chgrp {GROUP} {path} && chmod 640 {path}"
        )
    for path in patient.out_of_reach("logs", "-x", program.own_path(), Path(sys.executable)):
        yield fault(
            f"The units cannot run {path}. Install ops-assistant in /opt/ops-assistant, with a "
            "Python from outside any home folder."
        )
    if program.own_path().stat().st_uid != 0:
        yield note(
            f"Whoever owns {program.own_path()} can act as each of the units. "
            "Install ops-assistant as root, in /opt/ops-assistant."
        )


def running(patient: Patient) -> Iterator[Verdict]:
    parts, hub = parts_for(patient.settings), unit_of("hub")
    if "hub" not in parts and machine.show(hub, "ActiveState")["ActiveState"] == "active":
        yield note(
            "These servers trust the hub of auth.hub_key, or the one that this host joined. If the "
            f"hub here is no longer wanted, run: systemctl disable --now {hub}"
        )
    for unit in map(unit_of, parts):
        state = machine.show(unit, "ActiveState", "SubState")
        if state["ActiveState"] != "active":
            yield fault(
                f"{unit} is {state['ActiveState']} ({state['SubState']}). See why with "
                f"`journalctl -u {unit} -n 20`, then run: systemctl restart {unit}"
            )
        elif (exposure := _exposure(unit)) > MAX_EXPOSURE:
            yield note(f"{unit} runs, exposure {exposure}. See: systemd-analyze security {unit}")
        else:
            yield ok(f"{unit} runs, exposure {exposure}.")


def grants(patient: Patient) -> Iterator[Verdict]:
    section = patient.settings.services
    if not patient.restartable or section.manager != "systemd":
        return
    if section.use_sudo:
        machine.run("visudo", "--check", "--quiet")
        yield ok("Restarts go through sudo.")
    elif not shutil.which("pkaction"):
        yield fault("Restarts need polkit. Install polkitd, or set services.use_sudo to true.")
    elif int(re.findall(r"\d+", machine.run("pkaction", "--version"))[-1]) < POLKIT_WITH_RULES:
        yield fault(
            "This polkit cannot grant single units. Set services.use_sudo to true, and run: "
            "ops-assistant install"
        )
    else:
        yield ok("Restarts go through polkit.")


def _exposure(unit: str) -> float:
    report = machine.run("systemd-analyze", "security", "--no-pager", unit)
    return float(re.findall(r"exposure level for \S+ ([\d.]+)", report)[-1])
