from ops_common.settings.base import Section


class AuthSettings(Section):
    hub_key: str | None = None
    """The public key of the hub whose tokens this host's servers accept."""
