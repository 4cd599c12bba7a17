"""Passwords, stored as argon2 hashes, and the limit on guessing them."""

import asyncio
import math
import time
import unicodedata
from collections import deque
from functools import cache
from secrets import token_urlsafe

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import Connection, select, update

from ops_assistant.accounts import tokens, users
from ops_assistant.store import tables
from ops_assistant.store.database import Database
from ops_common.errors import UserError
from ops_common.words import duration

MIN_CHARACTERS = 8
MAX_CHARACTERS = 1024
WINDOW_SECONDS = 300
# Wrong guesses in one window. A stranger at one address cannot lock a person out at another.
MAX_PER_NAME_AND_ADDRESS = 5
MAX_PER_ADDRESS = 20
MAX_PER_NAME = 50

_hasher = PasswordHasher()


class ThrottledError(UserError):
    pass


def set_password(db: Connection, user: str, password: str) -> None:
    """Also ends the user's sessions: whoever knew the old password may hold one."""
    users.require(db, user)
    if not MIN_CHARACTERS <= len(password) <= MAX_CHARACTERS:
        raise UserError(f"Choose a password of {MIN_CHARACTERS} to {MAX_CHARACTERS:,} characters.")
    row = update(tables.users).where(tables.users.c.name == user)
    db.execute(row, {"password_hash": _hasher.hash(_encoded(password))})
    tokens.end_sessions_of(db, user)


class PasswordCheck:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._guesses: deque[tuple[float, str, str]] = deque()
        self._hashing = asyncio.Semaphore(2)  # Each hash takes 64 MiB.

    async def passes(self, user: str, password: str, address: str) -> bool:
        self._admit(user, address)
        # Counted before it is checked, so that guesses sent together gain nothing.
        self._guesses.append((time.monotonic(), user, address))
        async with self._hashing:
            stored = await self._database.run(_stored_hash, user)
            if not await asyncio.to_thread(_matches, stored, password):
                return False
        self._guesses = deque(guess for guess in self._guesses if guess[1:] != (user, address))
        return True

    def _admit(self, user: str, address: str) -> None:
        start = time.monotonic() - WINDOW_SECONDS
        while self._guesses and self._guesses[0][0] < start:
            self._guesses.popleft()
        for limit, times in (
            (MAX_PER_NAME_AND_ADDRESS, [t for t, *key in self._guesses if key == [user, address]]),
            (MAX_PER_ADDRESS, [t for t, _, origin in self._guesses if origin == address]),
            (MAX_PER_NAME, [t for t, name, _ in self._guesses if name == user]),
        ):
            if len(times) >= limit:
                wait = duration(math.ceil(times[-limit] - start))
                raise ThrottledError(f"Too many wrong passwords. Wait {wait}, or use a link.")


def _stored_hash(db: Connection, user: str) -> str | None:
    column = tables.users.c
    stored: str | None = db.scalar(select(column.password_hash).where(column.name == user))
    return stored


def _matches(stored: str | None, password: str) -> bool:
    try:
        return _hasher.verify(stored or _decoy(), _encoded(password))
    except VerificationError:
        return False


@cache
def _decoy() -> str:
    """Checking against this takes as long as against a real hash, so timing reveals no names."""
    return _hasher.hash(token_urlsafe())


def _encoded(password: str) -> bytes:
    # Keyboards differ in how they compose the same accented letter.
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
