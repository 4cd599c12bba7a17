"""Signing in at an OpenID provider: the authorization code flow, with PKCE."""

from base64 import urlsafe_b64encode
from hashlib import sha256
from hmac import compare_digest, digest
from typing import Any
from urllib.parse import quote

import httpx2

from ops_common.errors import UserError
from ops_common.identity import Caller
from ops_common.oidc import TIMEOUT_SECONDS, Claims, Provider
from ops_common.settings.auth import OidcSettings
from ops_common.urls import is_private_url


class OpenIdClient:
    """Its methods wait for the provider, so call them in a thread.

    One attempt's state, nonce and code verifier all derive from a `secret` that only its browser
    holds, so the hub stores nothing for people who have not signed in.
    """

    def __init__(self, settings: OidcSettings, client_id: str, return_url: str) -> None:
        self._settings = settings
        self._provider = Provider(settings)
        self._client = {"client_id": client_id, "redirect_uri": return_url}

    def authorization_url(self, secret: str) -> str:
        query = self._client | {
            "response_type": "code",
            "scope": " ".join(dict.fromkeys(("openid", *self._settings.scopes))),
            "state": _derive(secret, "state"),
            "nonce": _derive(secret, "nonce"),
            "code_challenge": _base64(sha256(_derive(secret, "verifier").encode()).digest()),
            "code_challenge_method": "S256",
        }
        return str(httpx2.URL(self._endpoint("authorization")).copy_merge_params(query))

    def identify(self, secret: str, state: str, code: str) -> Caller:
        if not secret or not compare_digest(state.encode(), _derive(secret, "state").encode()):
            raise UserError("This browser did not start the sign-in, or took too long.")
        granted = self._redeem(code, _derive(secret, "verifier"))
        claims = self._provider.verify(str(granted.get("id_token")), self._client["client_id"])
        if claims.get("nonce") != _derive(secret, "nonce"):
            raise UserError("The ID token belongs to another sign-in.")
        return self._provider.caller(self._completed(claims, granted), via="web")

    def _redeem(self, code: str, verifier: str) -> dict[str, Any]:
        form = {"grant_type": "authorization_code", "code": code, "code_verifier": verifier}
        basic = None
        if self._settings.client_secret:
            secret = self._settings.client_secret.get_secret_value()
            methods = self._provider.metadata.get("token_endpoint_auth_methods_supported")
            if methods and "client_secret_basic" not in methods:
                form["client_secret"] = secret
            else:
                basic = (quote(self._client["client_id"], safe=""), quote(secret, safe=""))
        return self._ask("POST", "token", data=self._client | form, auth=basic)

    def _completed(self, claims: Claims, granted: dict[str, Any]) -> Claims:
        """Some providers keep the name or the groups out of the ID token."""
        needed = {self._settings.user_claim, self._settings.groups_claim}
        if needed <= claims.keys() or "userinfo_endpoint" not in self._provider.metadata:
            return claims
        bearer = {"Authorization": f"Bearer {granted.get('access_token')}"}
        details = self._ask("GET", "userinfo", headers=bearer)
        if details.get("sub") != claims["sub"]:
            raise UserError("The provider's user info is about someone else.")
        # The ID token's word that an email is verified covers only its own email.
        same_email = details.get("email", claims.get("email")) == claims.get("email")
        return claims | ({} if same_email else {"email_verified": False}) | details

    def _ask(self, method: str, endpoint: str, **options: Any) -> dict[str, Any]:
        url = self._endpoint(endpoint)
        try:
            response = httpx2.request(method, url, timeout=TIMEOUT_SECONDS, **options)
            if response.is_success:
                return dict(response.json())
        except (httpx2.HTTPError, ValueError, TypeError) as error:
            raise UserError(f"Cannot read {url}: {error}.") from error
        raise UserError(
            f"{url} answered {response.status_code}: {response.text[:200]}. "
            "Check auth.oidc.client_id and client_secret."
        )

    def _endpoint(self, name: str) -> str:
        url = str(self._provider.metadata.get(f"{name}_endpoint"))
        if not is_private_url(url):
            raise UserError(f"The provider gives no https:// {name}_endpoint.")
        return url


def _derive(secret: str, purpose: str) -> str:
    return _base64(digest(secret.encode(), purpose.encode(), "sha256"))


def _base64(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")
