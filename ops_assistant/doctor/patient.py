from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ops_assistant.deployment import machine
from ops_assistant.deployment.grants import restartable
from ops_assistant.deployment.layout import STATE_DIR, UNITS, account_of, unit_of
from ops_common.access import Access
from ops_common.errors import UserError
from ops_common.identity import os_account
from ops_common.settings import Part, Settings
from ops_common.settings.access import AccessRules


@dataclass(frozen=True)
class Patient:
    """What is examined: the installed units, or the program as the present account runs it."""

    settings: Settings
    vital: Sequence[str]

    @cached_property
    def installed(self) -> bool:
        return self.settings.state_dir == STATE_DIR and (UNITS / unit_of("status")).exists()

    @cached_property
    def access(self) -> AccessRules:
        return Access(self.settings).current()

    @property
    def restartable(self) -> list[str]:
        return restartable(self.access, self.settings.host_name)

    def account(self, part: Part) -> str:
        return account_of(part) if self.installed else os_account()

    def out_of_reach(self, part: Part, test: str, *paths: Path) -> list[str]:
        try:
            return machine.out_of_reach(account_of(part) if self.installed else None, test, paths)
        except KeyError:
            raise UserError(
                f"There is no account {account_of(part)}. Run: ops-assistant install"
            ) from None
