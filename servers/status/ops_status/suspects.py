"""Processes and ports that look stuck or are close to a limit."""

import re
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from ops_common.results import Model
from ops_status.descriptors import Descriptors, descriptor_limit
from ops_status.network import Network
from ops_status.processes import (
    OpenDescriptors,
    Process,
    ProcessView,
    open_descriptors,
    wait_channel,
)
from ops_status.procfs import read
from ops_status.sockets import Listener, Socket, listening_sockets
from ops_status.survey import Survey

SHOWN = 3
NEAR_LIMIT = 0.9
MANY_ZOMBIES = 50
# A wait for the disk, or a queued connection, is normal for a moment. One that lasts is not.
SECOND_LOOK_SECONDS = 0.4

_SWITCHES = re.compile(rb"ctxt_switches:\s+(\d+)")


class BlockedProcess(Process):
    waiting_in: str | None


class CrowdedProcess(Process):
    open: OpenDescriptors


class ZombieParent(Process):
    zombies: int


class Suspects(Model):
    stopped: list[Process]
    """Services' processes that a signal or a debugger has suspended."""
    blocked: list[BlockedProcess]
    near_descriptor_limit: list[CrowdedProcess]
    zombie_parents: list[ZombieParent]
    not_accepting: list[Listener]


def find_suspects(
    survey: Survey, view: ProcessView, descriptors: Descriptors, network: Network
) -> Suspects:
    table = view.window.after
    # Kernel threads have no memory of their own, and some always look blocked.
    waiting = _switches(
        it.pid for it in table.values() if it.state == "blocked" and it.memory_bytes
    )
    queued = _queued(survey)
    if waiting or queued:
        time.sleep(SECOND_LOOK_SECONDS)
        waiting = dict(waiting.items() & _switches(waiting).items())
        queued = {
            inode: now
            for inode, now in _queued(survey).items()
            if inode in queued and now.queue >= queued[inode].queue
        }

    def described(pids: Iterable[int]) -> list[Process]:
        stats = [table[pid] for pid in pids if pid in table]
        return list(islice(view.ranked("memory", stats), SHOWN))

    stopped = (it for it in table.values() if it.state in ("stopped", "traced"))
    zombies = Counter(it.parent_pid for it in table.values() if it.state == "zombie")
    crowded = []
    for process in described(_near_descriptor_limit(descriptors)):
        with suppress(OSError):
            crowded.append(CrowdedProcess(**dict(process), open=open_descriptors(survey, process)))
    return Suspects(
        stopped=list(islice((it for it in view.ranked("memory", stopped) if it.service), SHOWN)),
        blocked=[
            BlockedProcess(**dict(it), waiting_in=wait_channel(it.pid)) for it in described(waiting)
        ],
        near_descriptor_limit=crowded,
        zombie_parents=[
            ZombieParent(**dict(it), zombies=zombies[it.pid])
            for it in described(pid for pid, count in zombies.items() if count >= MANY_ZOMBIES)
        ],
        not_accepting=network.owners.listeners(survey, queued.values())[:SHOWN],
    )


def _switches(pids: Iterable[int]) -> dict[int, tuple[bytes, ...]]:
    """How often each has been scheduled. While that stands still, so does the process."""
    switches = {}
    for pid in pids:
        with suppress(OSError):
            status = read(f"/proc/{pid}/status")
            if b"\nState:\tD" in status:
                switches[pid] = tuple(_SWITCHES.findall(status))
    return switches


def _queued(survey: Survey) -> dict[int, Socket]:
    sockets = survey.attempt("tcp ports", lambda: listening_sockets("tcp")) or []
    return {it.inode: it for it in sockets if it.queue}


def _near_descriptor_limit(descriptors: Descriptors) -> list[int]:
    near = []
    for pid, links in descriptors.items():
        # Sandboxed helpers, as in OpenSSH, lower their limit to next to nothing on purpose.
        if len(links) >= 12:
            with suppress(OSError):
                limit = descriptor_limit(pid) or 0
                if limit >= 12 and len(links) >= NEAR_LIMIT * limit:
                    near.append(pid)
    return near
