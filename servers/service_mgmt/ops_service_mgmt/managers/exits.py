"""Exit statuses and signals, in words."""

import signal
from typing import Any

from ops_service_mgmt.managers.base import Exit

_SHELL = {
    126: "the command is not executable",
    127: "a command or a shared library was not found",
}

# systemd.exec(5), "Process exit codes": the step that failed before the program could run.
_SYSTEMD = {
    200: "its working directory cannot be entered",
    202: "its file descriptors cannot be set up",
    203: "its executable is missing or cannot be run",
    204: "there is not enough memory to start it",
    205: "its resource limits cannot be set",
    208: "its standard input cannot be set up",
    209: "its standard output cannot be set up",
    210: "its root directory cannot be entered",
    216: "its group does not exist or cannot be set",
    217: "its user does not exist or cannot be set",
    218: "its capabilities cannot be set",
    219: "its control group cannot be set up",
    222: "its standard error cannot be set up",
    224: "its PAM session cannot be set up",
    225: "its network namespace cannot be set up",
    226: "its sandbox cannot be set up, often for a missing path",
    228: "its system call filter cannot be applied",
    229: "its SELinux context cannot be set",
    231: "its AppArmor profile cannot be applied",
    233: "its runtime directory cannot be set up",
    238: "its state directory cannot be set up",
    239: "its cache directory cannot be set up",
    240: "its logs directory cannot be set up",
    241: "its configuration directory cannot be set up",
    243: "its credentials cannot be set up",
}


def exited(status: int, *, systemd: bool, **details: Any) -> Exit:
    why = _SHELL.get(status) or (_SYSTEMD.get(status) if systemd else None)
    meaning = f"exited with status {status}" + (f" ({why})" if why else "")
    return Exit(status=status, meaning=meaning, **details)


def killed(number: int | None, **details: Any) -> Exit:
    if number is None:
        return Exit(meaning="was killed by a signal", **details)
    name, words = signal_name(number), str(signal.strsignal(number)).lower()
    return Exit(signal=name, meaning=f"was killed by {name} ({words})", **details)


def signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"
