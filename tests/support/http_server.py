"""A real `ops-assistant mcp --http`, and clients for it."""

import socket
import subprocess
from contextlib import asynccontextmanager, contextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.program import OPS_ASSISTANT, free_port, run, wait_until


@contextmanager
def serving(config, *arguments, port=None, **options):
    """Yields the server's URL on loopback."""
    port = port or free_port()
    command = [OPS_ASSISTANT, "mcp", *arguments, f"--http=127.0.0.1:{port}", f"--config={config}"]
    log = config.with_name(f"mcp-{port}.log")

    def is_listening():
        assert process.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with log.open("w") as output, subprocess.Popen(command, stderr=output, **options) as process:
        try:
            wait_until(is_listening, seconds=60)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            process.terminate()


def personal_token(config, user):
    run("user", "add", user, config=config)
    return run("token", "create", user, config=config, check=True).stdout.strip()


@asynccontextmanager
async def http_client(url, token, verify=True, **options):
    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, verify=verify) as http,
        Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield client
