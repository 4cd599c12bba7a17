"""Checks personal tokens against the hub's database, which stores only their hashes."""

from hashlib import sha256
from typing import TYPE_CHECKING

from ops_common.settings import Settings

if TYPE_CHECKING:
    from sqlalchemy import Connection

PREFIX = "opsa_"


def database_url(settings: Settings) -> str:
    if settings.database_url:
        return settings.database_url.get_secret_value()
    return f"sqlite:///{settings.state_file('hub.db')}"


def digest(token: str) -> str:
    # A token is 256 random bits, so a slow hash would add nothing.
    return sha256(token.encode(errors="replace")).hexdigest()


def owner_of(db: "Connection", token: str) -> str | None:
    from sqlalchemy import text  # A server that only the hub calls never needs it.

    query = text("SELECT user_name FROM personal_tokens WHERE digest = :digest")
    owner: str | None = db.scalar(query, {"digest": digest(token)})
    return owner
