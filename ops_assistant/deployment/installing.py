"""Shows or carries out an installation. Running it again brings one up to date."""

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from difflib import unified_diff

from ops_assistant.deployment import machine
from ops_assistant.deployment.layout import (
    GROUP,
    SETTINGS,
    STATE_DIR,
    account_of,
    parts_for,
    unit_of,
)
from ops_assistant.deployment.plan import ACCOUNTS, HUB_KEY, File, planned_files
from ops_assistant.files import replace_file
from ops_assistant.hub_key import load_hub_key
from ops_common.errors import UserError
from ops_common.link.membership import KEY_FILE, read_membership
from ops_common.settings import Settings, as_joined

FIRST_SETTINGS = f"""\
state_dir: {STATE_DIR}

access:
  rules:
    - {{who: [admin], allow: [read]}}
    # After adding a rule like this one, run `ops-assistant install` again.
    # - {{who: [admin], allow: [restart], services: [nginx]}}
"""


class Installation:
    def __init__(self, settings: Settings | None, vital: Sequence[str]) -> None:
        """With no settings, it starts a file of them."""
        self._first = [] if settings else [File(SETTINGS, FIRST_SETTINGS, 0o640)]
        self._settings = settings or as_joined(Settings(state_dir=STATE_DIR))
        self._vital = vital

    def preview(self) -> Iterator[str]:
        for file in self._changes():
            old, new = file.on_disk().splitlines(), file.content.splitlines()
            yield from unified_diff(old, new, str(file.path), str(file.path), lineterm="")
            yield ""
        yield from (f"$ {shlex.join(command)}" for command in self._commands())

    def apply(self, report: Callable[[str], None]) -> None:
        if os.geteuid() != 0:
            raise UserError("Installing needs root. Use sudo, or --dry-run to see what it does.")
        if not machine.has_systemd():
            raise UserError("systemd does not run this machine. Use `ops-assistant serve` instead.")
        self._changes()  # Refuses unfit settings while nothing has changed.
        os.umask(0o022)
        if "hub" in parts_for(self._settings):
            load_hub_key(self._settings)
        for file in self._changes():
            _bring_about(file)
            report(f"{'Wrote' if file.content else 'Removed'} {file.path}")
        *preparations, start = self._commands()
        for command in preparations:
            report(f"$ {shlex.join(command)}")
            machine.run(*command)
        report(f"$ {shlex.join(start)}")
        with suppress(UserError):  # doctor, which follows, says which unit is down and why.
            machine.run(*start)

    def _changes(self) -> list[File]:
        files = [*self._first, *planned_files(self._settings, self._vital)]
        return [file for file in files if not file.is_current()]

    def _commands(self) -> list[list[str]]:
        units = [unit_of(part) for part in parts_for(self._settings)]
        key = str(STATE_DIR / KEY_FILE)
        share_key = [["chgrp", GROUP, key], ["chmod", "640", key]]
        hand_over = ["chown", "--no-dereference", f"{account_of('hub')}:", str(HUB_KEY)]
        return [
            ["systemd-sysusers", str(ACCOUNTS)],
            *(share_key if read_membership(STATE_DIR) else []),
            *([hand_over] if unit_of("hub") in units else []),
            *(["chgrp", GROUP, str(file.path)] for file in self._first),
            ["install", "--directory", "--owner=root", "--mode=755", str(STATE_DIR)],
            ["systemctl", "daemon-reload"],
            ["systemctl", "enable", *units],
            ["systemctl", "restart", *units],
        ]


def _bring_about(file: File) -> None:
    try:
        if file.content:
            replace_file(file.path, file.content.encode(), file.mode)
        else:
            file.path.unlink()
    except OSError as error:
        raise UserError(f"Cannot change {file.path}: {error.strerror}.") from error
