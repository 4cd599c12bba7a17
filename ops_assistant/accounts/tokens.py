"""Personal tokens, one-time sign-in links and browser sessions."""

import time
from secrets import token_urlsafe

from sqlalchemy import Connection, Table, delete, insert, select

from ops_assistant.accounts import users
from ops_assistant.store.tables import personal_tokens, sessions, sign_in_links
from ops_common.personal_tokens import PREFIX, digest

LINK_SECONDS = 60 * 60
SESSION_SECONDS = 7 * 24 * 60 * 60


def create_personal_token(db: Connection, user: str) -> str:
    return _issue(db, personal_tokens, user, PREFIX, created_at=time.time())


def create_link(db: Connection, user: str, hub_url: str) -> str:
    token = _issue(db, sign_in_links, user, expires_at=time.time() + LINK_SECONDS)
    return f"{hub_url}/signin?token={token}"


def create_session(db: Connection, user: str) -> str:
    return _issue(db, sessions, user, expires_at=time.time() + SESSION_SECONDS)


def redeem_link(db: Connection, token: str) -> str | None:
    """Use the link up, and return the token of a new session."""
    links = sign_in_links.c
    valid = (links.digest == digest(token)) & (links.expires_at > time.time())
    user = db.scalar(delete(sign_in_links).where(valid).returning(links.user_name))
    return create_session(db, user) if user else None


def session_user(db: Connection, token: str) -> str | None:
    valid = (sessions.c.digest == digest(token)) & (sessions.c.expires_at > time.time())
    user: str | None = db.scalar(select(sessions.c.user_name).where(valid))
    return user


def end_session(db: Connection, token: str) -> None:
    db.execute(delete(sessions).where(sessions.c.digest == digest(token)))


def _issue(db: Connection, table: Table, user: str, prefix: str = "", **columns: object) -> str:
    users.require(db, user)
    token = prefix + token_urlsafe(32)
    db.execute(insert(table), {"digest": digest(token), "user_name": user, **columns})
    return token
