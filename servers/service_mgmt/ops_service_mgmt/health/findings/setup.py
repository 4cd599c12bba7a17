"""Why the manager could not even launch the program."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ops_common.clues import quoting
from ops_common.clues.lines import is_managers
from ops_common.results import Finding
from ops_service_mgmt.health.facts import ServiceHealth
from ops_service_mgmt.health.findings.base import finding, systemd_says
from ops_service_mgmt.managers.supervisor_log import SPAWN_REFUSED

# systemd.exec(5), "Process exit codes": the directives behind each step.
_DIRECTIVES = {
    205: ("Limit",),
    208: ("StandardInput",),
    209: ("StandardOutput",),
    210: ("RootDirectory",),
    222: ("StandardError",),
    226: ("ReadWritePaths", "ReadOnlyPaths", "InaccessiblePaths", "Bind", "RootDirectory"),
    233: ("RuntimeDirectory",),
    238: ("StateDirectory",),
    239: ("CacheDirectory",),
    240: ("LogsDirectory",),
    241: ("ConfigurationDirectory",),
    243: ("LoadCredential",),
}


def setup_failed(facts: ServiceHealth) -> Finding | None:
    if (problem := _problem(facts)) is None:
        return None
    reason, culprit = problem
    said = systemd_says(facts, "Failed to ", "Failed at ")
    return finding(
        facts,
        "setup_failed",
        f"{facts.name} cannot start because {reason.removesuffix('.')}.",
        f"Put {culprit or 'that'} right, or correct the service's definition.",
        *filter(None, [said]),
        culprit=culprit,
    )


def also_not_runnable(facts: ServiceHealth) -> Iterator[Finding]:
    """systemd stops at the first step that fails, and running the program is the last."""
    status = facts.last_exit and facts.last_exit.status
    if (
        status != 203
        and facts.executable
        and facts.condition in ("failed", "looping")
        and _problem(facts)
    ):
        with suppress(OSError):
            if flaw := _flaw(facts.executable):
                summary = f"Also, the executable {facts.executable} of {facts.name} {flaw}."
                step = f"Put {facts.executable} right."
                yield finding(facts, "second_fault", summary, step, severity="warning")


def _problem(facts: ServiceHealth) -> tuple[str, str | None] | None:
    if facts.result == "resources":
        return _no_resources(facts)
    if (ending := facts.last_exit) is None:
        return None
    if facts.type is None:  # supervisord
        refusal = re.fullmatch(SPAWN_REFUSED, ending.meaning)
        return (
            (f"supervisord cannot launch it: {refusal[1]}", facts.executable) if refusal else None
        )
    # A program is free to exit with such a status itself, and then systemd reports no step.
    step = systemd_says(facts, "Failed at step")
    if not 200 <= (ending.status or 0) <= 245 or (not step and _spoke(facts)):
        return None
    error = step.rpartition(": ")[2] if step else None
    status = f"(status {ending.status})"
    match ending.status:
        case 200:
            folder = facts.working_directory
            lapse = _lapse(error, "cannot be entered")
            return f"its working directory {folder} {lapse} {status}", folder
        case 203:
            program = (ending.command or facts.executable or "").split(" ")[0]
            return f"its executable {program} {_why_not_runnable(program, error)} {status}", program
        case 216:
            group = facts.group or facts.directives.get("SupplementaryGroups")
            return f"its group {group} does not exist {status}", group
        case 217:
            return f"its user {facts.user} does not exist {status}", facts.user
    prefixes = _DIRECTIVES.get(ending.status or 0, ())
    settings = [
        f"{key}={value}" for key, value in facts.directives.items() if key.startswith(prefixes)
    ]
    detail = (systemd_says(facts, "Failed to set", "Failed to ") or "").replace(
        "/run/systemd/unit-root", ""
    )
    reason = f"systemd cannot apply {' '.join(settings)}" if settings else f"it {ending.meaning}"
    return quoting(reason, detail) if detail else reason, next(iter(settings), None)


def _spoke(facts: ServiceHealth) -> bool:
    return any(not is_managers(facts.name, line) for line in facts.last_log_lines)


def _no_resources(facts: ServiceHealth) -> tuple[str, str | None]:
    said = systemd_says(facts, "Failed to ") or ""
    for file in facts.environment_files:
        if not (file.startswith("-") or "*" in file or os.access(file, os.F_OK)):
            return f"its environment file {file} is missing (no such file)", file
    return quoting("systemd cannot set up its process", said), None


def _lapse(error: str | None, otherwise: str) -> str:
    if error == "No such file or directory":
        return "is missing (no such file or directory)"
    return f"{otherwise}: {error.lower()}" if error else otherwise


def _why_not_runnable(program: str, error: str | None) -> str:
    if error == "Exec format error":
        return "has the wrong format: it lacks a #! line, or is built for another processor"
    try:
        return _flaw(program) or _lapse(error, "cannot be run")
    except OSError as failure:
        return _lapse(error or failure.strerror, "cannot be run")


def _flaw(program: str) -> str | None:
    with Path(program).open("rb") as file:
        first_line = file.readline(200).decode(errors="replace").rstrip("\n")
        runnable = os.fstat(file.fileno()).st_mode & 0o111
    if os.statvfs(program).f_flag & os.ST_NOEXEC:
        return "is on a filesystem that is mounted noexec, so permission is denied"
    if not runnable:
        return "is not executable: permission is denied"
    shebang = re.match(r"#! *([^ \0]+)", first_line)
    if shebang and not os.access(shebang[1], os.F_OK):
        if shebang[1].endswith("\r"):
            return "has Windows line endings (CRLF), so its interpreter is not found"
        return f"needs the interpreter {shebang[1]}, which is missing"
    return None
