import re

from sqlalchemy import Connection, insert, select

from ops_assistant.store.tables import users
from ops_common.errors import UserError

# No colon and no star: in access rules those mean a group and everyone.
_NAME = re.compile(r"\w[\w.@+$-]{0,127}")


def exists(db: Connection, name: str) -> bool:
    return db.scalar(select(users.c.name).where(users.c.name == name)) is not None


def ensure(db: Connection, name: str) -> None:
    if not _NAME.fullmatch(name):
        raise UserError(f"{name!r} cannot be a user name. Use letters, digits and . _ @ + -.")
    if not exists(db, name):
        db.execute(insert(users), {"name": name})


def require(db: Connection, name: str) -> None:
    if not exists(db, name):
        raise UserError(f"There is no user {name!r}. Add one with: ops-assistant user add NAME")
