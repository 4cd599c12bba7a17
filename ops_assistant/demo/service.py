"""A small HTTP service that logs its work. GET /hang blocks it until it is restarted.

Run as a script: service.py NAME PORT [PORT_OF_THE_SERVICE_IT_CALLS]
"""

import logging
import sys
import threading
import time
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count

log = logging.getLogger()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Length", "3")
        self.end_headers()
        self.wfile.write(b"ok\n")
        if self.path == "/hang":
            log.error("database pool exhausted: 10 of 10 connections in use, waiting for one")
            threading.Event().wait()
        elif self.path != "/health":
            log.info("GET %s 200", self.path)

    def log_message(self, *_: object, **__: object) -> None:
        """Requests are logged above, without the health checks."""


def keep_calling(port: int) -> None:
    for order in count(1000):
        time.sleep(3)
        upstream = HTTPConnection("127.0.0.1", port, timeout=2)
        try:
            upstream.request("GET", f"/orders/{order}")
            upstream.getresponse().read()
            log.info("order %d processed", order)
        except OSError:
            log.exception("order %d failed: no answer from 127.0.0.1:%d", order, port)
        finally:
            upstream.close()


def main(name: str, port: str, upstream_port: str | None = None) -> None:
    logging.basicConfig(level=logging.INFO, format=f"%(asctime)s %(levelname)s {name} %(message)s")
    server = HTTPServer(("127.0.0.1", int(port)), Handler)
    log.info("listening on 127.0.0.1:%s", port)
    if upstream_port:
        threading.Thread(target=keep_calling, args=[int(upstream_port)], daemon=True).start()
    server.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
