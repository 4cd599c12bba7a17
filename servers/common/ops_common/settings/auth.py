from pydantic import Field, SecretStr

from ops_common.settings.base import Names, PrivateUrl, Section


class OidcSettings(Section):
    issuer: PrivateUrl
    """The OpenID provider, exactly as its tokens name it in `iss`."""
    audience: str | None = None
    """The `aud` that a token needs to reach an MCP server. Default: that server's `/mcp` URL."""
    client_id: str | None = None
    """The hub's client at the provider, for signing in with a browser."""
    client_secret: SecretStr | None = None
    """That client's secret, if it has one."""
    scopes: Names = ("openid", "email", "profile")
    """The scopes to ask the provider for."""
    user_claim: str = "email"
    """The claim that names a person. Access rules know them as `oidc:VALUE`. An email must be
    verified. Choose no claim that people can edit."""
    groups_claim: str = "groups"
    """The claim that lists a person's groups. Access rules know each as `group:NAME`."""
    accounts: dict[str, str] = Field(default_factory=dict)
    """Values of `user_claim`, each with the local account that is the same person."""


class AuthSettings(Section):
    hub_key: str | None = None
    """The public key of the hub whose tokens this host's servers accept."""
    oidc: OidcSettings | None = None
    """An OpenID provider that may vouch for people."""
