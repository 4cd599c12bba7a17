"""Who is calling, and the short-lived tokens with which the hub vouches for them."""

import os
import pwd
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import dataclass
from hashlib import sha256

from ops_common.errors import UserError

# A hub token travels in each request's `_meta`, so one connection serves many users.
TOKEN_META_KEY = "ops-assistant/token"
TOKEN_SECONDS = 60
CLOCK_SKEW_SECONDS = 60
VIA_TOKEN = "api"
VIA_MCP_WITHOUT_FORMS = "mcp without forms"


@dataclass(frozen=True)
class Caller:
    user: str
    via: str
    """How the request arrived, such as `web`, `slack` or `stdio`."""
    groups: tuple[str, ...] = ()
    """Groups that an OpenID provider vouched for."""
    operation: str | None = None
    """Set only when the hub passes on a person's decision about this one operation."""

    @property
    def can_be_asked(self) -> bool:
        """False where the hub has no way to show a person a form."""
        return self.via not in ("webhook", VIA_MCP_WITHOUT_FORMS)

    @property
    def only_reads(self) -> bool:
        """No person stands behind an alert, so no rule gives it more."""
        return self.via == "alert"


def os_account() -> str:
    """The account running this process. From the uid: anyone can set `$USER`."""
    return account_name(os.getuid())


def account_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


# The functions below import jwt when called: a server that an IDE starts never needs it.


class SigningKey:
    """The private key of a hub, or of a host that joined one. The other side holds `public`."""

    def __init__(self, seed: bytes) -> None:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self.public = urlsafe_b64encode(self._key.public_key().public_bytes_raw()).decode()

    def secret_for(self, purpose: str) -> bytes:
        """The same on every hub that has this key, since Ed25519 signs deterministically."""
        return sha256(self._key.sign(f"secret for {purpose}".encode())).digest()

    def vouch_for(self, caller: Caller, host: str) -> str:
        import jwt

        claims = {
            "sub": caller.user,
            "aud": host,
            "exp": int(time.time()) + TOKEN_SECONDS,
            "via": caller.via,
            "groups": caller.groups,
            "operation": caller.operation,
        }
        return jwt.encode(claims, self._key, algorithm="EdDSA")


def verify_token(token: str, public_key: str, host: str) -> Caller:
    import jwt
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        claims = jwt.decode(
            token,
            Ed25519PublicKey.from_public_bytes(urlsafe_b64decode(public_key)),
            algorithms=["EdDSA"],
            audience=host,
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["sub", "exp", "via", "groups"]},
        )
    except (jwt.InvalidTokenError, ValueError) as error:
        raise UserError(
            f"{host} refused the hub's token: {error}. "
            "Check this host's name, its clock and its auth.hub_key."
        ) from error
    return Caller(claims["sub"], claims["via"], tuple(claims["groups"]), claims.get("operation"))


def vouched_for(token: str, hub_key: str | None, host: str) -> Caller:
    if hub_key is None:
        raise UserError("This server trusts no hub. Set auth.hub_key in its settings.")
    return verify_token(token, hub_key, host)
