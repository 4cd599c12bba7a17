"""Queries on joined hosts, their invitations and their links."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from secrets import token_urlsafe

from sqlalchemy import Connection, delete, insert, select, update

from ops_assistant.store.tables import host_invitations, host_links, hosts
from ops_common.errors import UserError
from ops_common.personal_tokens import digest

INVITATION_SECONDS = 15 * 60

_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,252}", re.ASCII)


@dataclass(frozen=True)
class JoinedHost:
    public_key: str
    labels: dict[str, str]
    sessions: dict[str, str | None] = field(default_factory=dict)
    """For each process on the host, by the servers that it runs: its WebSocket's id while open."""


def invite(db: Connection, name: str, labels: Mapping[str, str]) -> str:
    if not _NAME.fullmatch(name):
        raise UserError(f"{name!r} cannot be a host's name. Use letters, digits and . _ -.")
    secret = token_urlsafe(24)
    db.execute(delete(host_invitations).where(host_invitations.c.name == name))
    row = {"name": name, "labels": labels, "expires_at": time.time() + INVITATION_SECONDS}
    db.execute(insert(host_invitations), row | {"digest": digest(secret)})
    return secret


def enrol(db: Connection, name: str, secret: str, public_key: str) -> bool:
    """Use an invitation up. A host of the same name is replaced."""
    invitation = host_invitations.c
    valid = (
        (invitation.name == name)
        & (invitation.digest == digest(secret))
        & (invitation.expires_at > time.time())
    )
    labels = db.scalar(delete(host_invitations).where(valid).returning(invitation.labels))
    if labels is None:
        return False
    db.execute(delete(hosts).where(hosts.c.name == name))
    db.execute(insert(hosts), {"name": name, "public_key": public_key, "labels": labels})
    return True


def relabel(db: Connection, name: str, labels: Mapping[str, str]) -> None:
    if not db.execute(update(hosts).where(hosts.c.name == name), {"labels": labels}).rowcount:
        raise _unknown(name)


def remove(db: Connection, name: str) -> None:
    tables = (hosts, host_invitations)
    if not sum(db.execute(delete(each).where(each.c.name == name)).rowcount for each in tables):
        raise _unknown(name)


def public_key_of(db: Connection, name: str) -> str | None:
    key: str | None = db.scalar(select(hosts.c.public_key).where(hosts.c.name == name))
    return key


def all_hosts(db: Connection) -> dict[str, JoinedHost]:
    query = select(hosts, host_links.c.servers, host_links.c.session).outerjoin(host_links)
    found: dict[str, JoinedHost] = {}
    for name, public_key, labels, servers, session in db.execute(query.order_by(hosts.c.name)):
        host = found.setdefault(name, JoinedHost(public_key, labels))
        if servers:
            host.sessions[servers] = session
    return found


def link_opened(db: Connection, name: str, servers: str, session: str) -> None:
    """A link replaces any other that offered one of the same servers."""
    own = host_links.c.host == name
    known = db.scalars(select(host_links.c.servers).where(own)).all()
    replaced = [each for each in known if set(each.split("+")) & set(servers.split("+"))]
    db.execute(delete(host_links).where(own, host_links.c.servers.in_(replaced)))
    db.execute(insert(host_links), {"host": name, "servers": servers, "session": session})


def link_closed(db: Connection, name: str, session: str) -> None:
    this_link = (host_links.c.host == name) & (host_links.c.session == session)
    db.execute(update(host_links).where(this_link), {"session": None})


def _unknown(name: str) -> UserError:
    return UserError(f"No host {name!r} has joined. See: ops-assistant host list")
