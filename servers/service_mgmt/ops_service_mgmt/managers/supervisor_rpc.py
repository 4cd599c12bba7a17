"""Talks XML-RPC to supervisord. Run as a program, it restarts one process.

supervisord has no restart of its own, only a stop and a start. A separate program makes both
calls, so that a server that dies between them does not leave the service stopped.
"""

import json
import socket
import sys
from base64 import b64encode
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit
from xmlrpc.client import Fault, ServerProxy, Transport

NOT_RUNNING = 70
SPAWN_ERROR = 50


class _Connection(HTTPConnection):
    def __init__(self, url: str, seconds: float | None) -> None:
        self._url = urlsplit(url)
        super().__init__(self._url.hostname or "localhost", self._url.port, timeout=seconds)

    def connect(self) -> None:
        if self._url.scheme != "unix":
            return super().connect()
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(self.timeout)
        return self.sock.connect(self._url.path)


class _Transport(Transport):
    def __init__(self, connection: HTTPConnection, login: str | None) -> None:
        basic = [("Authorization", f"Basic {b64encode(login.encode()).decode()}")] if login else []
        super().__init__(headers=basic)
        self._connection = ("", connection)

    def make_connection(self, host: object) -> HTTPConnection:
        assert self._connection[1], "a transport serves one call"
        return self._connection[1]

    def request(self, host: Any, handler: str, request_body: Any, verbose: bool = False) -> Any:
        # The base class would send a request again after a broken connection.
        return self.single_request(host, handler, request_body, verbose)


def call(url: str, login: str | None, seconds: float | None, method: str, *arguments: Any) -> Any:
    transport = _Transport(_Connection(url, seconds), login)
    with ServerProxy("http://localhost/RPC2", transport) as proxy:
        return getattr(proxy.supervisor, method)(*arguments)


def restart(url: str, login: str | None, name: str) -> None:
    # A program that dies at once may or may not be noticed by the start. Watching it will tell.
    for method, wait, harmless in (
        ("stopProcess", True, NOT_RUNNING),
        ("startProcess", False, SPAWN_ERROR),
    ):
        try:
            call(url, login, None, method, name, wait)
        except Fault as fault:
            if fault.faultCode != harmless:
                raise


if __name__ == "__main__":
    try:
        restart(*json.load(sys.stdin))
    except Fault as fault:
        sys.exit(fault.faultString)
