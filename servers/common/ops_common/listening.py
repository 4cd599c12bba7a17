"""Opens the socket of an HTTP server, and names the addresses under which it is reached."""

import socket
from ipaddress import ip_address

from ops_common.errors import UserError
from ops_common.urls import http_url


def listen(address: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        listener = socket.create_server((address, port), family=family, backlog=2048)
    except OSError as error:
        raise UserError(
            f"Cannot listen on {address}:{port}: {error.strerror}. Choose another address or port."
        ) from error
    # Connections inherit this. Without it, each small streamed event waits up to 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_loopback(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    return http_url(*listener.getsockname()[:2])


def loopback_hosts(listener: socket.socket) -> list[str]:
    """The Host headers of a client that connects directly."""
    port = listener.getsockname()[1]
    own = url_of(listener).removeprefix("http://")
    return [own, *(f"{name}:{port}" for name in ("localhost", "127.0.0.1", "[::1]"))]
