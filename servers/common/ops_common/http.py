"""Serves a `Server` over Streamable HTTP, where every request needs a token."""

import anyio.to_thread
import structlog
import uvicorn
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import AnyHttpUrl
from sqlalchemy import create_engine
from sqlalchemy.exc import DBAPIError

from ops_common import personal_tokens
from ops_common.errors import UserError
from ops_common.identity import Caller, verify_hub_token
from ops_common.listening import listen, loopback_hosts, url_of
from ops_common.server import Server

log = structlog.get_logger()


class BearerTokens:
    """Accepts personal tokens and the hub's tokens."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._engine = create_engine(personal_tokens.database_url(server.config))

    async def verify_token(self, token: str) -> AccessToken | None:
        try:
            caller = await self._identify(token)
        except (UserError, DBAPIError) as error:
            log.warning("token refused", reason=str(error))
            return None
        return AccessToken(
            token=token,
            client_id=caller.via,
            scopes=[],
            subject=caller.user,
            claims={"caller": caller},
        )

    async def _identify(self, token: str) -> Caller:
        if token.startswith(personal_tokens.PREFIX):
            return await anyio.to_thread.run_sync(self._personal, token)
        if self._server.hub_key is None:
            raise UserError("not a personal token")
        return verify_hub_token(token, self._server.hub_key, self._server.config.host_name)

    def _personal(self, token: str) -> Caller:
        with self._engine.connect() as db:
            if owner := personal_tokens.owner_of(db, token):
                return Caller(owner, via="http")
        raise UserError("unknown or revoked personal token")


async def serve_http(server: Server, address: str, port: int) -> None:
    with listen(address, port) as listener:
        url = url_of(listener)
        hosts = loopback_hosts(listener)
        app = server._lowlevel_server.streamable_http_app(
            auth=AuthSettings(
                issuer_url=AnyHttpUrl(url),
                resource_server_url=AnyHttpUrl(f"{url}/mcp"),
                validate_token_resource=False,
            ),
            token_verifier=BearerTokens(server),
            transport_security=TransportSecuritySettings(
                allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
            ),
        )
        log.info("serving MCP", url=f"{url}/mcp")
        await uvicorn.Server(uvicorn.Config(app, log_config=None)).serve([listener])
