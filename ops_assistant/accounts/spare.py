"""Sign-ins that the database has no room for. A full disk is just when people need to get in."""

import time
from dataclasses import dataclass
from secrets import token_urlsafe

from sqlalchemy import Connection, select

from ops_assistant.store.tables import users
from ops_common.identity import Caller
from ops_common.personal_tokens import digest

SECONDS = 60 * 60


@dataclass(frozen=True)
class _Grant:
    caller: Caller
    account: object
    expires_at: float


class SpareSecrets:
    """Each lasts an hour, in this process only, and ends if its account changes or is removed."""

    def __init__(self) -> None:
        self._grants: dict[str, _Grant] = {}

    def issue(self, db: Connection, caller: Caller) -> str:
        now, token = time.time(), token_urlsafe(32)
        for key, grant in list(self._grants.items()):
            if grant.expires_at < now:
                self._grants.pop(key, None)
        self._grants[digest(token)] = _Grant(caller, _account(db, caller), now + SECONDS)
        return token

    def owner_of(self, db: Connection, token: str) -> Caller | None:
        return _if_valid(db, self._grants.get(digest(token)))

    def use_up(self, db: Connection, token: str) -> Caller | None:
        return _if_valid(db, self._grants.pop(digest(token), None))


def _if_valid(db: Connection, grant: _Grant | None) -> Caller | None:
    if grant and grant.expires_at > time.time() and grant.account == _account(db, grant.caller):
        return grant.caller
    return None


def _account(db: Connection, caller: Caller) -> object:
    return db.execute(select(users).where(users.c.name == caller.user)).first()
