"""Why a service ended. `EXPLANATIONS` are tried in order, and the first that fits is the cause."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ops_common.clues import VERBS, quoting
from ops_common.results import Finding
from ops_common.words import count, duration, size
from ops_service_mgmt.health.facts import ServiceHealth, outlived_last_run
from ops_service_mgmt.health.findings.base import (
    finding,
    output_of,
    own_words,
    state_of,
    systemd_says,
    was_at_work,
)
from ops_service_mgmt.health.findings.setup import setup_failed
from ops_service_mgmt.health.findings.starting import awaited, unmet_conditions
from ops_service_mgmt.managers.exits import signal_name

_CRASHES = ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP")
_NEVER_FATAL = (
    *("SIGCHLD", "SIGCONT", "SIGSTOP", "SIGTSTP"),
    *("SIGTTIN", "SIGTTOU", "SIGURG", "SIGWINCH"),
)
_LIMIT_SIGNALS = {"SIGSYS": "SystemCallFilter", "SIGXCPU": "LimitCPU", "SIGXFSZ": "LimitFSIZE"}


def ended(facts: ServiceHealth) -> Iterator[Finding]:
    if facts.condition in ("failed", "looping"):
        yield _explain(facts)
        yield from filter(None, [output_of(facts, _lines(facts)).second_fault(facts.condition)])


def restarted(facts: ServiceHealth) -> Iterator[Finding]:
    if facts.condition in ("up", "unwell") and facts.restart_count and facts.last_exit:
        then = _explain(facts.model_copy(update={"condition": "failed"}))
        yield finding(
            facts,
            "restarted",
            f"{facts.name} was restarted automatically {duration(facts.uptime_seconds or 0)} ago "
            f"({count(facts.restart_count, 'time')} in all): {then.summary}",
            then.next_step,
            *then.evidence[:-1],
            severity="info" if outlived_last_run(facts) else "warning",
        )


def stopped(facts: ServiceHealth) -> Iterator[Finding]:
    blocked = any(other.name in facts.requires for other in facts.failed_dependencies)
    explained = facts.load_problem or unmet_conditions(facts) or blocked or facts.job
    on_demand = facts.triggered_by or facts.type == "oneshot"
    # supervisord has no notion of a program that is meant to end.
    is_down = facts.state == "stopped" or (facts.state == "finished" and facts.type is None)
    if not is_down or facts.condition != "idle" or explained or on_demand:
        return
    how = "it did not fail"
    if systemd_says(facts, "Stopping "):
        how = "it was told to stop, and did not fail"
    elif systemd_says(facts, "Deactivated successfully", "Succeeded"):
        how = "it ended cleanly, by itself or on a plain kill"
    elif facts.last_exit:
        how = f"it {facts.last_exit.meaning}, which counts as a clean end"
    elif facts.enabled == "disabled" and not facts.last_log_lines:
        how = "it has not been started, and is not enabled at boot"
    yield finding(
        facts,
        "stopped",
        f"{facts.name} is stopped (inactive): {how}.",
        "If nobody stopped it on purpose, a restart starts it.",
        severity="warning",
        restart_helps=True,
    )


def _explain(facts: ServiceHealth) -> Finding:
    return next(filter(None, (explain(facts) for explain in EXPLANATIONS)))


def _lines(facts: ServiceHealth) -> list[str]:
    return facts.previous_log_lines or facts.last_log_lines


def _because(
    facts: ServiceHealth, cause: str, reason: str, next_step: str, *, restart_helps: bool = False
) -> Finding:
    return finding(
        facts,
        cause,
        f"{facts.name} {VERBS[facts.condition]}: {reason.removesuffix('.')}.",
        next_step,
        *_lines(facts)[-5:],
        restart_helps=restart_helps and facts.condition != "looping",
    )


def _signal(facts: ServiceHealth) -> str | None:
    if (ending := facts.last_exit) is None:
        return None
    # A shell reports a child's fatal signal as 128 plus its number.
    status = ending.status or 0
    name = signal_name(status - 128) if 128 < status < 160 else ending.signal
    return None if name in _NEVER_FATAL else name


def _out_of_memory(facts: ServiceHealth) -> Finding | None:
    if facts.result != "oom-kill":
        return None
    limit = facts.limits.memory_bytes
    where = f"at its limit of MemoryMax={size(limit)}" if limit else "as the host ran short"
    reason = f"it ran out of memory {where}, and the kernel's OOM killer ended it"
    step = "Give it more memory or find the leak. A restart only buys time."
    return _because(facts, "out_of_memory", reason, step, restart_helps=True)


def _watchdog(facts: ServiceHealth) -> Finding | None:
    if facts.result != "watchdog":
        return None
    limit = f"WatchdogSec={facts.limits.watchdog_seconds or 0:g}"
    reason = f"it hung and missed its watchdog ({limit}), so systemd killed it"
    step = "Restart it, and look for what blocked it."
    return _because(facts, "watchdog", reason, step, restart_helps=True)


def _started_too_often(facts: ServiceHealth) -> Finding | None:
    if facts.result != "start-limit-hit" or facts.restart_count:
        return None
    reason = "it was started too often in a row and hit its start limit; it did not crash"
    step = "Restart it, and find what keeps restarting it."
    return _because(facts, "start_limit", reason, step, restart_helps=True)


def _killed(facts: ServiceHealth) -> Finding | None:
    signal = _signal(facts)
    if directive := _LIMIT_SIGNALS.get(signal or ""):
        limit = f"{directive}={facts.directives.get(directive, '')}"
        reason = f"the kernel ended it with {signal}, for breaking its {limit}"
        return _because(facts, "limit_broken", reason, f"Ease {directive}= in its unit.")
    if signal is None or signal in _CRASHES or facts.result == "timeout":
        return None
    sender = "by someone else or by the OOM killer" if signal == "SIGKILL" else "from outside"
    reason = f"it was killed with the signal {signal}, {sender}"
    step = "Restart it, and find out what sent the signal."
    return _because(facts, "killed", reason, step, restart_helps=True)


def _own_words(facts: ServiceHealth) -> Finding | None:
    return own_words(facts, _lines(facts))


def _timed_out(facts: ServiceHealth) -> Finding | None:
    if facts.result != "timeout":
        return None
    if systemd_says(facts, "runtime time limit"):
        reason = f"it reached its time limit, RuntimeMaxSec={facts.directives.get('RuntimeMaxSec')}"
        return _because(facts, "limit_broken", reason, "Raise that limit.", restart_helps=True)
    if not systemd_says(facts, "operation timed out") and systemd_says(facts, "Stopping "):
        reason = "it was told to stop, and was killed when that timed out"
        return _because(facts, "stop_timeout", reason, "Start it again.", restart_helps=True)
    reason = f"its start timed out (TimeoutStartSec={facts.limits.start_seconds or 0:g})"
    step = "Check its Type=, see what it waits for, or raise TimeoutStartSec=."
    return _because(facts, "start_timeout", "; ".join(filter(None, [reason, awaited(facts)])), step)


def _broke_protocol(facts: ServiceHealth) -> Finding | None:
    if facts.result != "protocol":
        return None
    pid_file = facts.directives.get("PIDFile")
    lapse = f"write its PIDFile={pid_file}" if pid_file else "report that it was ready"
    reason = f"it is Type={facts.type}, but ended or forked and did not {lapse}"
    return _because(facts, "wrong_type", reason, "Make Type= and PIDFile= match the program.")


def _crashed(facts: ServiceHealth) -> Finding | None:
    if (signal := _signal(facts)) not in _CRASHES or not facts.last_exit:
        return None
    program = Path(facts.executable or "its program").name
    how = facts.last_exit.meaning if facts.last_exit.signal else f"was killed by {signal}"
    return _because(
        facts,
        "crashed",
        f"{program} crashed and {how}",
        "Look at the core dump (coredumpctl), or roll back its last update.",
        restart_helps=was_at_work(facts, _lines(facts)),
    )


def _exited_early(facts: ServiceHealth) -> Finding | None:
    status = facts.last_exit.status if facts.last_exit else 0
    if facts.result not in ("success", "start-limit-hit", None) or status != 0:
        return None
    reason = "its main process exits right after it starts, with status 0"
    step = "Run it in the foreground, or set Type=forking if it goes into the background."
    last_words = output_of(facts, _lines(facts)).last_error()
    reason = quoting(f"{reason}, after printing", last_words) if last_words else reason
    return _because(facts, "exited_early", reason, step)


def _unknown(facts: ServiceHealth) -> Finding:
    ending = facts.last_exit
    how = ending.meaning if ending else f"ended with the result {facts.result}"
    if ending and (ending.status or 0) >= 200:  # Not systemd's meaning: its setup went well.
        how = f"exited with status {ending.status}"
    limit = " and hit its start limit" if facts.start_limit and facts.start_limit.hit else ""
    output = output_of(facts, _lines(facts))
    found = output.unrecognised(facts.condition, f"it {how}{limit}")
    if ending and ending.step != "main":
        summary = f"{facts.name} cannot start: its {ending.step} command {ending.command} {how}"
        said = output.last_error()
        found = found.amended(
            summary=quoting(f"{summary}, after printing", said) if said else f"{summary}."
        )
    context = [line for line in _lines(facts)[-5:] if line not in found.evidence]
    return found.amended(*context, state_of(facts))


EXPLANATIONS: list[Callable[[ServiceHealth], Finding | None]] = [
    setup_failed,
    _out_of_memory,
    _watchdog,
    _started_too_often,
    _killed,
    _own_words,
    _timed_out,
    _broke_protocol,
    _crashed,
    _exited_early,
    _unknown,
]
