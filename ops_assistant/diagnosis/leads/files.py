"""From a path to its filesystem, and to its owner."""

import re
from pathlib import PurePosixPath

from ops_assistant.diagnosis.facts import Disks, Groups
from ops_assistant.diagnosis.leads.case import Case, confirmed
from ops_common.results import Finding
from ops_common.text import clip
from ops_common.words import count, size

_FULL = ("disk_full", "inodes_full")
_SANDBOX = ("ProtectSystem", "ProtectHome", "ReadOnlyPaths", "InaccessiblePaths", "DynamicUser")


async def what_fills_the_disk(case: Case, finding: Finding) -> list[Finding]:
    disks = await _disks_at(case, finding)
    if disks is None:
        return [finding]
    full = _full(disks)
    if finding.culprit and not full:
        # Of the paths in an error, the first guess may be the wrong one.
        said = " ".join(finding.evidence)
        full = [it for it in _full(await case.investigation.disks()) if f"{it.culprit}/" in said]
    # Where the error names no path, a mount that the service mentions is the likeliest.
    health = case.health
    mentions = f"{health.command} {health.working_directory} {health.last_log_lines}"
    full.sort(key=lambda it: (it.service != health.name, f"{it.culprit}" not in mentions))
    if full:
        disk = full[0].amended(*finding.evidence, severity="critical")
        reason = disk.summary[0].lower() + disk.summary[1:]
        return [case.because(disk, f"there is no space left: {reason}")]
    if case.is_up:
        return []
    room = [f"{it.mount} has {size(it.available_bytes)} free now" for it in disks.filesystems[:1]]
    step = "If space was freed since, start it. Otherwise it needs more room than there is."
    return [finding.amended(*room, next_step=step)]


async def what_floods_the_log(case: Case, finding: Finding) -> list[Finding]:
    patterns = await case.investigation.ask(
        Groups, "get_log_patterns", service=case.health.name, since="5m"
    )
    for top in sorted(patterns.groups, key=lambda it: -it.count)[:1] if patterns else ():
        since = f" since {top.first_seen:%H:%M:%S} UTC" if top.first_seen else ""
        return [finding.amended(f"{count(top.count, 'line')}{since}: {clip(top.pattern, 200)}")]
    return [finding]


async def why_read_only(case: Case, finding: Finding) -> list[Finding]:
    disks = await _disks_at(case, finding)
    if not (disks and disks.path and disks.filesystems):
        return [finding]
    disk = disks.filesystems[0]
    if disk.read_only:
        reason = f"it cannot write {finding.culprit}: {disk.mount} is a read-only file system"
        return [case.because(finding, reason, next_step=f"Remount {disk.mount} for writing.")]
    if sandbox := case.sandbox(*_SANDBOX):
        return [
            case.because(
                finding,
                f"its own {sandbox} makes {finding.culprit} read-only to it",
                f"{disk.mount} is writable for the rest of the host",
                next_step=f"Add ReadWritePaths={PurePosixPath(finding.culprit or '').parent}.",
            )
        ]
    return [finding]


async def who_owns_the_path(case: Case, finding: Finding) -> list[Finding]:
    disks = await _disks_at(case, finding)
    if not (disks and (facts := disks.path)):
        return [finding]
    # Root is refused nothing, so this was a worker that had changed to another account.
    user = None if case.health.user == "root" else case.health.user
    subject = "it" if facts.exists else facts.path
    folder = f", inside the private folder {facts.private_folder}" if facts.private_folder else ""
    return [
        case.because(
            finding,
            f"permission is denied on {finding.culprit}{f' to the user {user}' if user else ''}: "
            f"{subject} belongs to {facts.owner}:{facts.group}, with mode {facts.mode}{folder}",
            *filter(None, [case.sandbox(*_SANDBOX)]),
        )
    ]


async def whether_it_is_back(case: Case, finding: Finding) -> list[Finding]:
    disks, failed_at = await _disks_at(case, finding), case.health.state_since
    if not (disks and (facts := disks.path)):
        return [finding]
    if not facts.exists:
        return [finding.amended(f"{finding.culprit} does not exist; {facts.path} does")]
    if case.gave_up and failed_at and facts.changed_at > failed_at:
        reason = f"{finding.culprit} was missing; it is there now"
        return [case.because(finding, reason, next_step="Start it.", restart_helps=True)]
    if hiding := case.sandbox("PrivateTmp", "ProtectHome", "RootDirectory", "DynamicUser"):
        reason = f"its own {hiding} hides {finding.culprit}, so that the file is missing for it"
        return [case.because(finding, reason, next_step="Move the file, or ease that setting.")]
    return [finding]


async def who_holds_the_lock(case: Case, finding: Finding) -> list[Finding]:
    disks = await _disks_at(case, finding)
    if not (disks and disks.path and (holder := disks.path.locked_by)):
        return [finding]
    reason = f"{finding.culprit} is locked by {holder}"
    return [case.because(confirmed(finding), reason, next_step=f"Wait for {holder}, or end it.")]


async def whether_its_disk_is_full(case: Case, finding: Finding) -> list[Finding]:
    """A program on a full disk often cannot even log why it fails."""
    overview, health = await case.investigation.overview(), case.health
    paths = f" {finding.culprit} {health.working_directory} {health.command} {health.directives} "
    for disk in overview.findings if overview else ():
        is_full = disk.cause in _FULL and disk.severity == "critical"
        mount = re.escape(disk.culprit or "")
        uses_it = disk.culprit in ("/", "/var") or re.search(rf"(?<![\w/]){mount}\b", paths)
        if is_full and uses_it:
            reason = f"of its disk, most likely: {disk.summary}"
            return [case.because(disk, reason, *finding.evidence), finding]
    return [finding]


def _full(disks: Disks | None) -> list[Finding]:
    return [it for it in disks.findings if it.cause in _FULL] if disks else []


async def _disks_at(case: Case, finding: Finding) -> Disks | None:
    """The filesystem of the culprit, or all of them if there is none."""
    folder = PurePosixPath(case.health.working_directory or "/")
    return await case.investigation.disks(str(folder / finding.culprit) if finding.culprit else "")
