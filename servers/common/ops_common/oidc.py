"""Checks an OpenID provider's tokens, and names the person behind one."""

from functools import cached_property
from typing import Any

import httpx2
import jwt

from ops_common.errors import UserError
from ops_common.identity import CLOCK_SKEW_SECONDS, Caller
from ops_common.settings.auth import OidcSettings
from ops_common.urls import is_private_url

# No local account's name holds a colon, so the provider cannot name one.
USER_PREFIX = "oidc:"
TIMEOUT_SECONDS = 10
# Public-key algorithms only: with a shared-key one, the published key would sign tokens.
ALGORITHMS = [
    "EdDSA",
    *(kind + bits for kind in ("RS", "PS", "ES") for bits in ("256", "384", "512")),
]

Claims = dict[str, Any]


class Provider:
    """Its methods may wait for the provider, so call them in a thread."""

    def __init__(self, settings: OidcSettings) -> None:
        self.settings = settings

    @cached_property
    def metadata(self) -> dict[str, Any]:
        """The provider's discovery document."""
        issuer = self.settings.issuer
        url = f"{issuer.removesuffix('/')}/.well-known/openid-configuration"
        try:
            found = dict(httpx2.get(url, timeout=TIMEOUT_SECONDS).raise_for_status().json())
        except (httpx2.HTTPError, ValueError, TypeError) as error:
            raise UserError(f"Cannot read {url}: {error}. Check auth.oidc.issuer.") from error
        if found.get("issuer") != issuer:
            raise UserError(
                f"The provider calls itself {found.get('issuer')!r}. Set auth.oidc.issuer to that."
            )
        if not is_private_url(str(found.get("jwks_uri"))):
            raise UserError(f"{url} gives no https:// jwks_uri. Check the provider's settings.")
        return found

    def verify(self, token: str, audience: str) -> Claims:
        """The claims of a live token that the provider signed for `audience`."""
        try:
            return jwt.decode(
                token,
                self._key(jwt.get_unverified_header(token).get("kid")).key,
                algorithms=ALGORITHMS,
                issuer=self.settings.issuer,
                audience=audience,
                leeway=CLOCK_SKEW_SECONDS,
                options={"require": ["sub", "exp"]},
            )
        except (jwt.PyJWTError, TypeError, ValueError) as error:
            raise UserError(f"The OpenID token was refused: {error}.") from error

    def caller(self, claims: Claims, via: str) -> Caller:
        """Who verified `claims` stand for: `oidc:NAME`, or the local account linked to NAME."""
        claim = self.settings.user_claim
        name = claims.get(claim)
        if not (isinstance(name, str) and name and name.isprintable()):
            raise UserError(
                f"The OpenID token has no usable '{claim}'. "
                "Have the provider add it, or set auth.oidc.user_claim."
            )
        if claim == "email" and claims.get("email_verified") not in (True, "true"):
            raise UserError(
                f"The provider has not verified {name}. "
                "Verify it there, or set auth.oidc.user_claim to a claim such as sub."
            )
        groups = claims.get(self.settings.groups_claim)
        listed = groups if isinstance(groups, list) else [groups]
        user = self.settings.accounts.get(name, USER_PREFIX + name)
        return Caller(user, via, tuple(group for group in listed if isinstance(group, str)))

    @cached_property
    def _keys(self) -> jwt.PyJWKClient:
        return jwt.PyJWKClient(self.metadata["jwks_uri"], timeout=TIMEOUT_SECONDS)

    def _key(self, key_id: str | None) -> jwt.PyJWK:
        # A provider with a single key need not name it.
        return self._keys.get_signing_key(key_id) if key_id else self._keys.get_jwk_set().keys[0]
