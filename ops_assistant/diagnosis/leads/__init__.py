"""A lead takes a finding further, with facts from another server.

It returns what replaces the finding: a sharper one, more of them, or none if the facts refute it.
"""

from collections.abc import Awaitable, Callable

from ops_assistant.diagnosis.leads import dependencies, files, ports, processes
from ops_assistant.diagnosis.leads.case import Case
from ops_common.results import Finding

LEADS: dict[str, Callable[[Case, Finding], Awaitable[list[Finding]]]] = {
    "port_in_use": ports.who_holds_the_port,
    "probe_refused": ports.where_it_listens,
    "no_space": files.what_fills_the_disk,
    "disk_filling": files.what_floods_the_log,
    "read_only": files.why_read_only,
    "permission_denied": files.who_owns_the_path,
    "missing_file": files.whether_it_is_back,
    "locked": files.who_holds_the_lock,
    "reported": files.whether_its_disk_is_full,
    "unknown": files.whether_its_disk_is_full,
    "probe_error": files.whether_its_disk_is_full,
    "unusable_file": files.whether_its_disk_is_full,
    "queued": dependencies.what_it_waits_for,
    "stopped": dependencies.what_displaced_it,
    "upstream_unreachable": dependencies.who_should_answer,
    "dependency_down": dependencies.why_the_dependency_is_down,
    "upstream_refused": dependencies.who_should_answer,
    "upstream_timeout": dependencies.who_should_answer,
    "probe_timeout": processes.what_it_is_doing,
    "process_blocked": processes.which_mount_is_dead,
    "killed": processes.whether_the_kernel_killed_it,
}
