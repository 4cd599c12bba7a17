"""Who a process is: its name, account and unit."""

import re
from contextlib import suppress

from ops_common.owners import Owner
from ops_status.cgroups import groups_of, unit_of
from ops_status.procfs import read, text, user_name
from ops_status.risky import RiskyCall

_UID = re.compile(rb"^Uid:\s+\d+\s+(\d+)", re.MULTILINE)
_SUPERVISOR_PROGRAM = re.compile(rb"(?:^|\0)SUPERVISOR_(GROUP|PROCESS)_NAME=([^\0]+)")


def identify(pid: int) -> Owner:
    status = read(f"/proc/{pid}/status")
    return Owner(
        pid=pid,
        name=text(status[: status.index(b"\n")].removeprefix(b"Name:\t")),
        user=user_name(int(_UID.findall(status)[0])),
        unit=_supervisor_program(pid, status) or _systemd_unit(pid),
    )


def read_memory_file(pid: int, name: str, *, blocked: bool) -> bytes:
    """`cmdline` or `environ`. Reading them needs a lock that a blocked process may hold forever."""
    path = f"/proc/{pid}/{name}"
    return RiskyCall(path, lambda: read(path), 0.1).result() if blocked else read(path)


def _systemd_unit(pid: int) -> str | None:
    with suppress(FileNotFoundError):
        groups = groups_of(pid)
        return unit_of(groups.get("", "")) or unit_of(groups.get("name=systemd", ""))
    return None


def _supervisor_program(pid: int, status: bytes) -> str | None:
    try:
        environment = read_memory_file(pid, "environ", blocked=b"\nState:\tD" in status)
    except OSError:
        return None
    if b"SUPERVISOR_PROCESS_NAME=" not in environment:
        return None
    names = dict(_SUPERVISOR_PROGRAM.findall(environment))
    # supervisord calls a program `group:name`, or just `name` where the two are the same.
    parts = dict.fromkeys(names[key] for key in (b"GROUP", b"PROCESS") if key in names)
    return text(b":".join(parts)) or None
