"""Serves a `Server` over Streamable HTTP, where every request needs a token."""

import socket
import ssl
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import structlog
import uvicorn
from mcp.server import MCPServer
from mcp.server.auth.settings import AuthSettings
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette

from ops_common.bearer import BearerTokens
from ops_common.errors import UserError
from ops_common.listening import is_loopback, listen, loopback_hosts, url_of
from ops_common.server import MAX_MESSAGE_BYTES, Server
from ops_common.settings import Settings
from ops_common.urls import is_private_url
from ops_common.watchdog import WatchedServer

log = structlog.get_logger()


@dataclass(frozen=True)
class Endpoint:
    address: str
    port: int
    public_url: str | None = None
    """Where clients reach `/mcp`. With no certificate, this says that a proxy ends TLS."""
    certificate: Path | None = None
    key: Path | None = None


async def serve_http(server: Server, endpoint: Endpoint) -> None:
    with listen(endpoint.address, endpoint.port) as listener:
        url = _client_url(endpoint, listener)
        config = uvicorn.Config(
            guarded_app(server, server.config, url, loopback_hosts(listener), server.hub_key),
            log_config=None,
            ssl_certfile=endpoint.certificate,
            ssl_keyfile=endpoint.key,
            ws="none",
            # An older client holds a stream open for as long as it runs.
            timeout_graceful_shutdown=3,
        )
        try:
            config.load()
        except (OSError, ssl.SSLError) as error:
            raise UserError(
                f"Cannot use the certificate {endpoint.certificate}: {error}. "
                "Give --tls-cert and --tls-key as PEM files that belong together."
            ) from error
        log.info("serving MCP", url=url)
        await WatchedServer(config).serve([listener])


def _client_url(endpoint: Endpoint, listener: socket.socket) -> str:
    if url := endpoint.public_url:
        if not (is_private_url(url) and url.startswith("https://")):
            raise UserError("--public-url must be an https:// address, such as https://HOST/mcp.")
        return url
    if not is_loopback(listener):
        raise UserError(
            f"Other machines can reach {endpoint.address}, so tokens need TLS. Give the address "
            "that clients use, as --public-url https://HOST/mcp. Add --tls-cert and --tls-key "
            "unless a proxy ends TLS there."
        )
    plain = f"{url_of(listener)}/mcp"
    return plain.replace("http:", "https:") if endpoint.certificate else plain


def guarded_app(
    server: MCPServer[None],
    settings: Settings,
    url: str,
    direct_hosts: list[str],
    hub_key: str | None = None,
) -> Starlette:
    """Serves `/mcp` to the holder of a token, and tells other clients where to get one."""
    scheme, host, *_ = urlsplit(url)
    host = host.removesuffix(":443")
    origin = f"{scheme}://{host}"
    oidc = settings.auth.oidc
    auth = {
        "issuer_url": oidc.issuer if oidc else origin,
        "resource_server_url": url,
        "scopes_supported": oidc and oidc.scopes,
        "validate_token_resource": False,  # BearerTokens checks the audience.
    }
    return server._lowlevel_server.streamable_http_app(
        auth=AuthSettings.model_validate(auth),
        max_request_body_size=MAX_MESSAGE_BYTES,
        token_verifier=BearerTokens(settings, url, hub_key),
        transport_security=TransportSecuritySettings(
            # A proxy may pass the public name on with or without its port.
            allowed_hosts=[host, str(urlsplit(url).hostname), *direct_hosts],
            allowed_origins=[origin, *(f"http://{each}" for each in direct_hosts)],
        ),
    )
