"""Turns the access rules into what polkit or sudo lets the service server's account do.

The server decides who may restart what. This is the fence around the server itself.
"""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ops_assistant.deployment.layout import account_of
from ops_common.settings.access import AccessRules
from ops_common.units import SYSTEMCTL, unit_name

VERBS = ("restart", "reload", "reset-failed")
HEADING = "Written by `ops-assistant install` from the access rules. Run it again to update this."

_GLOB_PART = re.compile(r"\[!?+.[^\]]*\]|.", re.DOTALL)

# polkit's engine knows only ES5.
_POLKIT_RULE = """\
// {heading}
polkit.addRule(function (action, subject) {{
    var verbs = {verbs};
    var named = {named};
    var wildcards = {wildcards};
    var vital = {vital};

    if (action.id !== "org.freedesktop.systemd1.manage-units" || subject.user !== "{account}") {{
        return polkit.Result.NOT_HANDLED;
    }}
    var unit = action.lookup("unit") || "";
    function matches(pattern) {{ return new RegExp(pattern).test(unit); }}
    var listed = named.indexOf(unit) >= 0 || (wildcards.some(matches) && !vital.some(matches));
    var allowed = listed && verbs.indexOf(action.lookup("verb")) >= 0;
    return allowed ? polkit.Result.YES : polkit.Result.NO;
}});
"""


@dataclass(frozen=True)
class Grant:
    named: list[str]
    wildcards: list[str]
    vital: list[str]
    """Globs for the units that no wildcard reaches."""

    def __bool__(self) -> bool:
        return bool(self.named or self.wildcards)

    def polkit_rule(self) -> str:
        return _POLKIT_RULE.format(
            heading=HEADING,
            account=account_of("service"),
            verbs=json.dumps(VERBS),
            named=json.dumps(self.named),
            wildcards=json.dumps([as_regex(glob) for glob in self.wildcards]),
            vital=json.dumps([as_regex(glob) for glob in self.vital if self.wildcards]),
        )

    def sudoers(self, existing: Iterable[str]) -> str:
        """Names each unit, since a star in sudoers would also match further arguments."""
        covered = (
            unit
            for unit in existing
            if any(fnmatchcase(unit, glob) for glob in self.wildcards)
            and not any(fnmatchcase(unit, glob) for glob in self.vital)
        )
        lines = [f"# {HEADING}"]
        for unit in sorted({*self.named, *covered}):
            # sudo unescapes an argument once as it reads the file, and again as it matches.
            escaped = unit.replace("\\", "\\" * 4).replace(":", "\\:")
            commands = ", ".join(f"{SYSTEMCTL} {verb} -- {escaped}" for verb in VERBS)
            lines.append(f"{account_of('service')} ALL=(root) NOPASSWD: {commands}")
        return "\n".join(lines) + "\n"


def grant_for(access: AccessRules, host: str, vital: Sequence[str]) -> Grant:
    # The server restarts only services. With `*.target`, its account could reboot the host.
    named = set(map(unit_name, restartable(access, host)))
    units = sorted(unit for unit in named if unit.endswith(".service"))
    return Grant(
        named=[unit for unit in units if re.fullmatch(r"[\w:.@\\-]+", unit, re.ASCII)],
        wildcards=[unit for unit in units if is_glob(unit)],
        vital=[unit_name(glob) for glob in vital],
    )


def restartable(access: AccessRules, host: str) -> list[str]:
    """The names and globs that someone may restart on `host`."""
    return sorted(
        {
            service
            for rule in access.rules
            if "restart" in rule.allow and any(fnmatchcase(host, glob) for glob in rule.hosts)
            for service in rule.services
        }
    )


def is_glob(name: str) -> bool:
    return any(character in name for character in "*?[")


def as_regex(glob: str) -> str:
    """`fnmatch.translate` writes syntax that only Python reads."""

    def translate(found: re.Match[str]) -> str:
        part = found[0]
        if len(part) == 1:
            return {"*": ".*", "?": "."}.get(part) or re.sub(r"[^\w@:-]", r"\\\g<0>", part)
        members = re.sub(r"[\\\[\]^]", r"\\\g<0>", part[1:-1])
        return f"[{re.sub('^!', '^', members)}]"

    return f"^{_GLOB_PART.sub(translate, glob)}$"
