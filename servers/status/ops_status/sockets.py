"""Who listens where, and what state connections are in."""

import os
import re
import socket
import struct
import time
from collections import Counter
from collections.abc import Collection, Container, Iterator
from contextlib import suppress
from typing import NamedTuple

from ops_common.owners import Owner
from ops_common.results import Model
from ops_status.descriptors import holder, scan_descriptors
from ops_status.procfs import read, user_name
from ops_status.survey import Survey

# How long a socket whose owner was not found is left alone, since each search scans every process.
RETRY_SECONDS = 10

_STATES = (
    *("", "established", "syn_sent", "syn_recv", "fin_wait1", "fin_wait2", "time_wait"),
    *("close", "close_wait", "last_ack", "listen", "closing", "syn_recv"),
)
_STATE_AND_INODE = re.compile(rb": \S+ \S+ (\w\w) \S+ \S+ \S+ +\d+ +\S+ (\d+)")

# The messages of sock_diag(7).
_NETLINK_SOCK_DIAG, _BY_FAMILY, _DUMP, _ERROR, _DONE = 4, 20, 0x301, 2, 3
_HEADER = struct.Struct("=IHH8x")
_REQUEST = struct.Struct("=BB2xI48x")
_ANSWER = struct.Struct("=4x2s2x16s32xIIII")


class Listener(Model):
    protocol: str
    address: str
    port: int
    accept_queue: int | None
    """TCP connections that have arrived and that the program has not yet taken."""
    accept_queue_limit: int | None
    user: str
    owner: Owner | None


class Socket(NamedTuple):
    protocol: str
    port: int
    address: str
    queue: int
    queue_limit: int
    uid: int
    inode: int

    @property
    def link(self) -> bytes:
        """What a descriptor of this socket points to."""
        return b"socket:[%d]" % self.inode

    def as_listener(self, owner: Owner | None) -> Listener:
        return Listener(
            protocol=self.protocol,
            address=self.address,
            port=self.port,
            accept_queue=self.queue if self.protocol == "tcp" else None,
            accept_queue_limit=self.queue_limit if self.protocol == "tcp" else None,
            user=user_name(self.uid),
            owner=owner,
        )


def listening_sockets(protocol: str) -> list[Socket]:
    """Asks as `ss` does. /proc/net/tcp would list every connection too, and lacks the limit."""
    number, state = {
        "tcp": (socket.IPPROTO_TCP, "listen"),
        "udp": (socket.IPPROTO_UDP, "close"),
    }[protocol]
    sockets = []
    for family, length in ((socket.AF_INET, 4), (socket.AF_INET6, 16)):
        for answer in _dump(_REQUEST.pack(family, number, 1 << _STATES.index(state))):
            port, address, *rest = _ANSWER.unpack_from(answer)
            address = socket.inet_ntop(family, address[:length])
            sockets.append(Socket(protocol, int.from_bytes(port), address, *rest))
    return sorted(sockets)


def tcp_states(pid: int, links: Collection[str], targets: Container[bytes]) -> dict[str, int]:
    """The states of a process's TCP sockets, in whichever network namespace it runs."""
    protocols = set()
    for link in links:
        with suppress(OSError):
            protocols.add(os.getxattr(link, "system.sockprotoname"))
    states = Counter(
        _STATES[int(state, 16)]
        for table, protocol in (("tcp", b"TCP\0"), ("tcp6", b"TCPv6\0"))
        if protocol in protocols
        for state, inode in _STATE_AND_INODE.findall(read(f"/proc/{pid}/net/{table}"))
        if b"socket:[%s]" % inode in targets
    )
    return dict(states.most_common())


def _dump(request: bytes) -> Iterator[bytes]:
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(_HEADER.pack(_HEADER.size + len(request), _BY_FAMILY, _DUMP) + request)
        while messages := kernel.recv(65536):
            while messages:
                length, kind, _ = _HEADER.unpack_from(messages)
                body, messages = messages[_HEADER.size : length], messages[(length + 3) & ~3 :]
                if kind in (_ERROR, _DONE):
                    if code := -struct.unpack_from("=i", body)[0]:
                        raise OSError(code, os.strerror(code))
                    return
                yield body


class SocketOwners:
    """Finds sockets' owners. Finding takes a scan of every process; checking one again does not."""

    def __init__(self) -> None:
        self._links: dict[bytes, tuple[int, str]] = {}
        self._not_found: set[bytes] = set()
        self._retry_at = 0.0

    def listeners(self, survey: Survey, sockets: Collection[Socket]) -> list[Listener]:
        wanted = {each.link for each in sockets}
        unknown = {link for link in wanted if not self._still_held(link)}
        if unknown - self._not_found or (unknown and time.monotonic() > self._retry_at):
            self._search(wanted | self._links.keys())
        pids = {link: pid for link, (pid, _) in self._links.items() if link in wanted}
        if missing := wanted - pids.keys():
            survey.miss(
                "port owners",
                "denied" if os.geteuid() else "partial",
                f"This account cannot see who holds {len(missing)} of the ports.",
            )
        owners = {pid: holder(pid) for pid in set(pids.values())}
        return [each.as_listener(owners.get(pids.get(each.link, 0))) for each in sockets]

    def _still_held(self, link: bytes) -> bool:
        with suppress(OSError, KeyError):
            return os.readlink(self._links[link][1].encode()) == link
        return False

    def _search(self, wanted: set[bytes]) -> None:
        links: dict[bytes, tuple[int, str]] = {}
        for pid, targets in scan_descriptors(Survey()).items():
            for path, target in targets.items():
                if target in wanted:
                    links.setdefault(target, (pid, path))
        self._links, self._not_found = links, wanted - links.keys()
        self._retry_at = time.monotonic() + RETRY_SECONDS
