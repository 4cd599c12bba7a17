"""Listening ports, connection counts and traffic."""

import psutil

from ops_common.results import Model, Result
from ops_status.meters import LONGEST_WINDOW_SECONDS, SHORTEST_WINDOW_SECONDS, Meter
from ops_status.procfs import read
from ops_status.sockets import Listener, SocketOwners, listening_sockets
from ops_status.survey import Survey

INTERFACES_SHOWN = 16


class Interface(Model):
    name: str
    received_bytes_per_second: int
    sent_bytes_per_second: int
    errors_since_boot: int
    drops_since_boot: int


class NetworkInfo(Result):
    listeners: list[Listener]
    tcp_connections: dict[str, int]
    """How many are `established`, in `time_wait` and `orphaned`."""
    interfaces: list[Interface]
    """Those that have carried traffic, busiest first."""


class Network:
    def __init__(self) -> None:
        self.traffic = Meter(
            lambda: psutil.net_io_counters(pernic=True, nowrap=False),
            every_seconds=2,
            keep_seconds=LONGEST_WINDOW_SECONDS,
        )
        self.owners = SocketOwners()

    def info(self, survey: Survey, port: int = 0) -> NetworkInfo:
        sockets = []
        for protocol in ("tcp", "udp"):
            with survey.reading(f"{protocol} ports"):
                sockets += [it for it in listening_sockets(protocol) if port in (0, it.port)]
        return NetworkInfo(
            listeners=self.owners.listeners(survey, sockets),
            tcp_connections=survey.attempt("connections", _count_connections) or {},
            interfaces=[] if port else self.interfaces(survey),
        )

    def interfaces(
        self, survey: Survey, seconds: float = SHORTEST_WINDOW_SECONDS
    ) -> list[Interface]:
        if not (window := survey.attempt("network traffic", lambda: self.traffic.window(seconds))):
            return []
        interfaces = [
            Interface(
                name=name,
                received_bytes_per_second=window.rate(then.bytes_recv, now.bytes_recv),
                sent_bytes_per_second=window.rate(then.bytes_sent, now.bytes_sent),
                errors_since_boot=now.errin + now.errout,
                drops_since_boot=now.dropin + now.dropout,
            )
            for name, now in window.after.items()
            if (then := window.before.get(name)) and (now.bytes_recv or now.bytes_sent)
        ]
        interfaces.sort(key=lambda it: -it.received_bytes_per_second - it.sent_bytes_per_second)
        return interfaces[:INTERFACES_SHOWN]


def _count_connections() -> dict[str, int]:
    """From the kernel's totals, which cost the same however many connections there are."""
    names, values = (it.split() for it in read("/proc/net/snmp").splitlines() if it[:4] == b"Tcp:")
    sockets = read("/proc/net/sockstat").split()
    return {
        "established": int(values[names.index(b"CurrEstab")]),
        "time_wait": int(sockets[sockets.index(b"tw") + 1]),
        "orphaned": int(sockets[sockets.index(b"orphan") + 1]),
    }
