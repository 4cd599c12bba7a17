"""The files that make up an installation. `install` writes them and `doctor` compares them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ops_assistant.deployment import machine
from ops_assistant.deployment.grants import grant_for
from ops_assistant.deployment.layout import SETTINGS, STATE_DIR, UNITS, parts_for, unit_of
from ops_common import program
from ops_common.access import Access
from ops_common.errors import UserError
from ops_common.identity import SigningKey
from ops_common.link.membership import read_membership
from ops_common.settings import Settings

SHIPPED = Path(__file__).with_name("systemd")
SHIPPED_PROGRAM = "/opt/ops-assistant/bin/ops-assistant"
SHARED = "ops-assistant-.service.d"
HUB_KEY = STATE_DIR / "hub/hub.key"
ACCOUNTS = Path("/etc/sysusers.d/ops-assistant.conf")
POLKIT_RULE = Path("/etc/polkit-1/rules.d/50-ops-assistant.rules")
SUDOERS = Path("/etc/sudoers.d/ops-assistant")


@dataclass(frozen=True)
class File:
    path: Path
    content: str
    """Empty for a file that must not exist."""
    mode: int = 0o644

    def on_disk(self) -> str:
        try:
            return self.path.read_text(errors="replace")
        except (FileNotFoundError, PermissionError):
            return ""

    def is_current(self) -> bool:
        return self.on_disk() == self.content


def planned_files(settings: Settings, vital: Sequence[str]) -> list[File]:
    if settings.state_dir != STATE_DIR:
        raise UserError(
            f"The units keep their state in {STATE_DIR}, and commands such as approve must find "
            f"it there. Put this in {settings.path}:\n  state_dir: {STATE_DIR}"
        )
    paths = {SHIPPED_PROGRAM: program.own_path(), str(SETTINGS): settings.path or SETTINGS}
    units = (unit_of(part) for part in parts_for(settings))
    joined = read_membership(STATE_DIR) is not None
    dial = " --dial --http=" if joined else " --http="
    oidc = settings.auth.oidc
    calls_out = joined or settings.telemetry.traces_url or (oidc and oidc.audience)
    confinement = f"{SHARED}/10-confinement.conf"
    return [
        File(ACCOUNTS, _shipped("sysusers.conf")),
        *(
            File(UNITS / unit, _with_paths(_shipped(unit).replace(" --http=", dial), paths))
            for unit in units
        ),
        File(UNITS / confinement, _shipped(confinement)),
        File(UNITS / SHARED / "20-hub-key.conf", _hub_key_drop_in(settings)),
        File(UNITS / SHARED / "25-outbound.conf", _shipped("outbound.conf") if calls_out else ""),
        *_grant_files(settings, vital),
    ]


def _shipped(name: str) -> str:
    return (SHIPPED / name).read_text()


def _with_paths(unit: str, paths: dict[str, Path]) -> str:
    for usual, path in paths.items():
        if not re.fullmatch(r"[\w/.+@-]+", str(path)):
            raise UserError(f"{path} has characters that a unit would misread. Move it to {usual}.")
        unit = unit.replace(usual, str(path))
    return unit


def _hub_key_drop_in(settings: Settings) -> str:
    if settings.auth.hub_key:
        return ""
    try:
        public = SigningKey(HUB_KEY.read_bytes()).public
    except (FileNotFoundError, PermissionError):
        public = "(made on installing)"
    return f"# The public key of this machine's hub.\n[Service]\nEnvironment=HUB_KEY={public}\n"


def _grant_files(settings: Settings, vital: Sequence[str]) -> list[File]:
    grant = grant_for(Access(settings).current(), settings.host_name, vital)
    rule = sudoers = loosening = ""
    if grant and settings.services.manager == "systemd":
        if settings.services.use_sudo:
            sudoers, loosening = grant.sudoers(machine.existing_units()), _shipped("sudo.conf")
        else:
            rule = grant.polkit_rule()
    return [
        File(POLKIT_RULE, rule),
        File(SUDOERS, sudoers, 0o440),
        File(UNITS / f"{unit_of('service')}.d/30-sudo.conf", loosening),
    ]
