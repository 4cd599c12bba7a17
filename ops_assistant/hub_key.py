from pathlib import Path

from ops_common.identity import SigningKey
from ops_common.secrets import stored_secret
from ops_common.settings import Settings


def hub_key_file(settings: Settings) -> Path:
    return settings.state_file("hub.key")


def load_hub_key(settings: Settings) -> SigningKey:
    """Makes the key if there is none yet."""
    return SigningKey(stored_secret(hub_key_file(settings)))
