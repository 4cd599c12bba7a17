"""Names the caller behind an Authorization header."""

from functools import cached_property
from typing import TYPE_CHECKING

import anyio.to_thread
import jwt
import structlog
from mcp.server.auth.provider import AccessToken

from ops_common import personal_tokens
from ops_common.errors import UserError
from ops_common.identity import Caller, vouched_for
from ops_common.oidc import Provider
from ops_common.settings import Settings

if TYPE_CHECKING:
    from sqlalchemy import Engine

log = structlog.get_logger()


class BearerTokens:
    """Accepts personal tokens, the hub's, and the OpenID provider's if they are for `url`."""

    def __init__(self, settings: Settings, url: str, hub_key: str | None = None) -> None:
        self._settings = settings
        self._url = url
        self._hub_key = hub_key
        self._provider = Provider(settings.auth.oidc) if settings.auth.oidc else None

    async def verify_token(self, token: str) -> AccessToken | None:
        try:
            caller = await self._identify(token)
        except UserError as error:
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
        # The hub's tokens name no issuer. The claim only picks the key that must have signed.
        if "iss" in _unverified_claims(token):
            return await anyio.to_thread.run_sync(self._openid, token)
        return vouched_for(token, self._hub_key, self._settings.host_name)

    def _openid(self, token: str) -> Caller:
        if (provider := self._provider) is None:
            raise UserError("This server trusts no OpenID provider. Set auth.oidc in its settings.")
        claims = provider.verify(token, provider.settings.audience or self._url)
        return provider.caller(claims, via="http")

    def _personal(self, token: str) -> Caller:
        from sqlalchemy.exc import SQLAlchemyError

        try:
            with self._database.connect() as db:
                owner = personal_tokens.owner_of(db, token)
        except SQLAlchemyError as error:
            problem = getattr(error, "orig", error)
            raise UserError(f"Cannot look up personal tokens here: {problem}.") from error
        if owner is None:
            raise UserError("The personal token is unknown or revoked.")
        return Caller(owner, via="http")

    @cached_property
    def _database(self) -> "Engine":
        from sqlalchemy import create_engine

        return create_engine(personal_tokens.database_url(self._settings), hide_parameters=True)


def _unverified_claims(token: str) -> dict[str, object]:
    try:
        return jwt.decode(token, options={"verify_signature": False})
    except jwt.InvalidTokenError:
        raise UserError("The token is neither a personal token nor a JWT.") from None
