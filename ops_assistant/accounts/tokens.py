"""Personal tokens, one-time sign-in links and browser sessions."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from secrets import token_urlsafe

from sqlalchemy import Connection, Table, delete, insert, select

from ops_assistant.accounts import users
from ops_assistant.store.tables import personal_tokens, sessions, sign_in_links
from ops_common.errors import UserError
from ops_common.identity import Caller
from ops_common.personal_tokens import PREFIX, digest

LINK_SECONDS = 60 * 60
SESSION_SECONDS = 7 * 24 * 60 * 60
# A provider's word on a person and their groups goes stale.
PROVIDER_SESSION_SECONDS = 12 * 60 * 60
ID_CHARACTERS = 12


@dataclass(frozen=True)
class TokenRecord:
    id: str
    """The start of the token's digest: enough to name it, and no secret."""
    user: str
    created_at: datetime


def create_personal_token(db: Connection, user: str) -> str:
    return _issue(db, personal_tokens, user, PREFIX, created_at=time.time())


def list_personal_tokens(db: Connection) -> list[TokenRecord]:
    rows = db.execute(select(personal_tokens).order_by(personal_tokens.c.created_at))
    return [
        TokenRecord(hashed[:ID_CHARACTERS], user, datetime.fromtimestamp(created_at, UTC))
        for hashed, user, created_at in rows
    ]


def id_of(token: str) -> str:
    return digest(token)[:ID_CHARACTERS]


def revoke_personal_token(db: Connection, token_or_id: str) -> None:
    token_id = id_of(token_or_id) if token_or_id.startswith(PREFIX) else token_or_id
    named = personal_tokens.c.digest.startswith(token_id, autoescape=True)
    if (
        len(token_id) != ID_CHARACTERS
        or not db.execute(delete(personal_tokens).where(named)).rowcount
    ):
        raise UserError("There is no such token. For their ids: ops-assistant token list")


def create_link(db: Connection, user: str, hub_url: str) -> str:
    return link_to(hub_url, _issue_for(LINK_SECONDS, db, sign_in_links, user))


def link_to(hub_url: str, token: str) -> str:
    return f"{hub_url}/signin?token={token}"


def redeem_link(db: Connection, token: str) -> str | None:
    """Use the link up, and return the token of a new session."""
    links = sign_in_links.c
    valid = (links.digest == digest(token)) & (links.expires_at > time.time())
    user = db.scalar(delete(sign_in_links).where(valid).returning(links.user_name))
    return create_session(db, user) if user else None


def create_session(db: Connection, user: str) -> str:
    return _issue_for(SESSION_SECONDS, db, sessions, user, groups=[])


def create_provider_session(db: Connection, caller: Caller) -> str:
    users.ensure(db, caller.user, from_provider=True)
    return _issue_for(PROVIDER_SESSION_SECONDS, db, sessions, caller.user, groups=caller.groups)


def session_caller(db: Connection, token: str) -> Caller | None:
    valid = (sessions.c.digest == digest(token)) & (sessions.c.expires_at > time.time())
    found = db.execute(select(sessions.c.user_name, sessions.c.groups).where(valid)).first()
    return Caller(found.user_name, "web", tuple(found.groups)) if found else None


def end_session(db: Connection, token: str) -> None:
    db.execute(delete(sessions).where(sessions.c.digest == digest(token)))


def end_sessions_of(db: Connection, user: str) -> None:
    db.execute(delete(sessions).where(sessions.c.user_name == user))


def _issue_for(seconds: int, db: Connection, table: Table, user: str, **columns: object) -> str:
    db.execute(delete(table).where(table.c.expires_at < time.time()))
    return _issue(db, table, user, "", expires_at=time.time() + seconds, **columns)


def _issue(db: Connection, table: Table, user: str, prefix: str, **columns: object) -> str:
    users.require(db, user)
    token = prefix + token_urlsafe(32)
    db.execute(insert(table), {"digest": digest(token), "user_name": user, **columns})
    return token
