import re

from sqlalchemy import Connection, delete, insert, select

from ops_assistant.store.tables import conversations, users
from ops_common.errors import UserError

# No colon and no star: in access rules those mean a group and everyone.
_NAME = re.compile(r"\w[\w.@+$-]{0,127}")


def exists(db: Connection, name: str) -> bool:
    return db.scalar(select(users.c.name).where(users.c.name == name)) is not None


def ensure(db: Connection, name: str, *, from_provider: bool = False) -> None:
    """Add the user unless they exist. Only an OpenID provider's people have other names."""
    if exists(db, name):
        return
    if not (from_provider or _NAME.fullmatch(name)):
        raise UserError(f"{name!r} cannot be a user name. Use letters, digits and . _ @ + -.")
    db.execute(insert(users), {"name": name})


def require(db: Connection, name: str) -> None:
    if not exists(db, name):
        raise UserError(f"There is no user {name!r}. Add one with: ops-assistant user add NAME")


def listing(db: Connection) -> dict[str, bool]:
    """Each user, and whether they have a password."""
    rows = db.execute(select(users.c.name, users.c.password_hash).order_by(users.c.name))
    return {name: password_hash is not None for name, password_hash in rows}


def remove(db: Connection, name: str) -> None:
    """Their secrets and conversations go too, or a later user of that name would inherit them."""
    require(db, name)
    db.execute(delete(conversations).where(conversations.c.owner == name))
    db.execute(delete(users).where(users.c.name == name))
