import asyncio
import ssl
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest

from ops_service_mgmt.health.probe import probe
from tests.support.certificates import loopback_certificate


@asynccontextmanager
async def answering(reply, tls=None):
    """Yields the address and the requests that arrived. With no `reply`, it hangs."""
    requests = []

    async def serve(reader, writer):
        try:
            requests.append(await reader.read(4096))
            await reader.read() if reply is None else writer.write(reply)
        except ConnectionResetError:
            pass  # A probe hangs up as soon as it knows enough.
        finally:
            writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls) as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", requests
        await asyncio.sleep(0.01)


@pytest.mark.parametrize(
    ("scheme", "reply", "failure"),
    [
        ("http", b"HTTP/1.1 204 No Content\r\n\r\n", None),
        ("http", b"HTTP/1.0 302 Found\r\nLocation: /elsewhere\r\n\r\n", None),
        ("http", b"HTTP/1.1 503 Busy\r\n\r\n", "status"),
        ("http", b"SSH-2.0-OpenSSH_9.2\r\n", "protocol"),
        ("http", b"", "protocol"),
        ("https", b"HTTP/1.1 400 Bad Request\r\n\r\n", "protocol"),
        ("http", None, "timeout"),
        ("tcp", None, None),
    ],
)
async def test_a_probe_says_how_it_failed(scheme, reply, failure):
    async with answering(reply) as (address, requests):
        answer = await probe(f"{scheme}://{address}", 0.2 if failure == "timeout" else 30)
    assert (answer.failure, answer.ok) == (failure, failure is None)
    assert len(requests) <= 1


async def test_a_probe_reads_the_certificate_and_shows_no_credentials(tmp_path):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(loopback_certificate(tmp_path))
    async with answering(b"HTTP/1.1 200 OK\r\n\r\n", tls) as (address, requests):
        answer = await probe(f"https://me:hunter2@{address}/健康?token=hunter2", 30)
    assert answer.ok
    assert timedelta(hours=23) < answer.certificate_expires_at - datetime.now(UTC) < timedelta(1)
    assert "hunter2" not in answer.model_dump_json()
    assert b"Authorization: Basic bWU6aHVudGVyMg==" in requests[0]


@pytest.mark.parametrize("scheme", ["https", "tls"])
async def test_an_expired_certificate_fails_a_probe_before_any_request(tmp_path, scheme):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(loopback_certificate(tmp_path, days_left=-2))
    async with answering(b"HTTP/1.1 200 OK\r\n\r\n", tls) as (address, requests):
        answer = await probe(f"{scheme}://{address}", 30)
    assert (answer.ok, answer.failure, any(requests)) == (False, "certificate", False)
    assert (datetime.now(UTC) - answer.certificate_expires_at).days == 2
    assert answer.detail == f"its certificate expired on {answer.certificate_expires_at:%Y-%m-%d}"
