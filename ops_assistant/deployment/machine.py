"""Asks this machine about its units and accounts."""

import os
import pwd
import re
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ops_common.errors import UserError


def has_systemd() -> bool:
    return Path("/run/systemd/system").is_dir()


def run(*command: str) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise UserError(f"Cannot run {command[0]}: {error.strerror}. Install it.") from error
    if done.returncode:
        raise UserError(f"`{shlex.join(command)}` failed: {(done.stderr or done.stdout).strip()}")
    return done.stdout


def show(unit: str, *properties: str) -> dict[str, str]:
    lines = run("systemctl", "show", f"--property={','.join(properties)}", "--", unit).splitlines()
    return dict(line.split("=", 1) for line in lines)


def existing_units() -> set[str]:
    """Those that have a file, and the instances that are loaded. None goes by an alias."""
    names: set[str] = set()
    for listing in ("list-unit-files", "list-units"):
        rows = run("systemctl", listing, "--all", "--plain", "--no-legend", "--full").splitlines()
        names.update(row.split()[0] for row in rows if row and "@." not in row)
    found = run("systemctl", "show", "--property=Id,LoadState", "--", *names)
    return set(re.findall(r"^Id=(.+)\nLoadState=loaded$", found, re.MULTILINE))


def out_of_reach(account: str | None, test: str, paths: Sequence[Path]) -> list[str]:
    """The paths that fail `test`, such as `-r`, for the account. None is the present one."""
    script = f'for path; do test {test} "$path" || printf "%s\\n" "$path"; done'
    user = pwd.getpwnam(account) if account else None
    return subprocess.run(
        ["/bin/sh", "-c", script, "sh", *paths],
        user=user.pw_uid if user else None,
        group=user.pw_gid if user else None,
        extra_groups=os.getgrouplist(user.pw_name, user.pw_gid) if user else None,
        capture_output=True,
        text=True,
        errors="replace",
        cwd="/",
    ).stdout.splitlines()
