"""Asks a service whether it answers, at the address that the settings give."""

import ssl
import time
from base64 import b64encode
from datetime import UTC, datetime
from typing import Any, Literal
from urllib.parse import SplitResult, quote, unquote, urlsplit, urlunsplit

import anyio
from anyio.abc import ByteStream
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.streams.tls import TLSAttribute, TLSStream

from ops_common.errors import first_cause
from ops_common.redaction import mask
from ops_common.results import Model
from ops_common.settings.services import UnitSettings

Failure = Literal["unreachable", "timeout", "protocol", "status", "certificate"]


class Probe(Model):
    url: str
    ok: bool
    failure: Failure | None = None
    detail: str
    status_code: int | None = None
    latency_ms: float
    certificate_expires_at: datetime | None = None


class _ProbeFailedError(Exception):
    def __init__(self, failure: Failure, detail: str) -> None:
        super().__init__(detail)
        self.failure = failure


async def probe_of(settings: UnitSettings) -> Probe | None:
    return await probe(settings.health_url, settings.probe_seconds) if settings.health_url else None


async def probe(url: str, seconds: float) -> Probe:
    """Follows no redirect and uses no proxy, so it reaches no other address than `url`."""
    address = urlsplit(url)
    seen: dict[str, Any] = {}
    failure: Failure | None = None
    start = time.monotonic()
    try:
        with anyio.fail_after(seconds):
            detail = await _visit(address, seen)
    except _ProbeFailedError as error:
        failure, detail = error.failure, str(error)
    except TimeoutError:
        failure, detail = "timeout", f"no answer within {seconds:g} s"
    except ssl.SSLError as error:
        failure, detail = "protocol", f"the TLS handshake failed ({error.reason})"
    except OSError as error:
        failure, detail = "unreachable", _why_unreachable(error)
    except (anyio.BrokenResourceError, anyio.IncompleteRead, anyio.EndOfStream):
        failure, detail = "protocol", "the connection closed without an answer"
    return Probe(
        url=mask(urlunsplit(address._replace(netloc=_host_of(address)))),
        ok=failure is None,
        failure=failure,
        detail=detail,
        latency_ms=round((time.monotonic() - start) * 1000, 1),
        **seen,
    )


async def _visit(address: SplitResult, seen: dict[str, Any]) -> str:
    port = address.port or (443 if address.scheme == "https" else 80)
    async with await anyio.connect_tcp(address.hostname or "", port) as connection:
        stream: ByteStream = connection
        if address.scheme in ("https", "tls"):
            stream = await _shake_hands(connection, address)
            expiry = seen["certificate_expires_at"] = _certificate_expiry(stream)
            if expiry < datetime.now(UTC):
                detail = f"its certificate expired on {expiry:%Y-%m-%d}"
                raise _ProbeFailedError("certificate", detail)
        if address.scheme in ("tcp", "tls"):
            return "accepts connections"
        status = seen["status_code"] = await _http_status(stream, address)
        if status >= 400:
            raise _ProbeFailedError("status", f"HTTP {status}")
        return f"HTTP {status}"


async def _shake_hands(connection: ByteStream, address: SplitResult) -> TLSStream:
    # A probe often goes to 127.0.0.1, which no certificate names. Only the expiry is judged.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return await TLSStream.wrap(
        connection, hostname=address.hostname, ssl_context=context, standard_compatible=False
    )


def _certificate_expiry(stream: ByteStream) -> datetime:
    from cryptography.x509 import load_der_x509_certificate

    certificate = stream.extra(TLSAttribute.peer_certificate_binary) or b""
    return load_der_x509_certificate(certificate).not_valid_after_utc


async def _http_status(stream: ByteStream, address: SplitResult) -> int:
    target = urlunsplit(("", "", address.path or "/", address.query, ""))
    lines = [
        f"GET {quote(target, safe='%/?&=:+,;@')} HTTP/1.1",
        f"Host: {_host_of(address)}",
        "User-Agent: ops-assistant",
        "Connection: close",
    ]
    if address.username:
        login = unquote(f"{address.username}:{address.password or ''}")
        lines.append(f"Authorization: Basic {b64encode(login.encode()).decode()}")
    await stream.send("\r\n".join([*lines, "", ""]).encode())
    start = await BufferedByteReceiveStream(stream).receive_exactly(len("HTTP/1.1 200"))
    if not (start.startswith(b"HTTP/") and start[-3:].isdigit()):
        raise _ProbeFailedError("protocol", "the answer is not HTTP")
    return int(start[-3:])


def _host_of(address: SplitResult) -> str:
    return address.netloc.rpartition("@")[2]


def _why_unreachable(error: BaseException) -> str:
    cause = first_cause(error.__cause__ or error)
    if isinstance(cause, ConnectionRefusedError):
        return "connection refused"
    return str(getattr(cause, "strerror", None) or cause)
