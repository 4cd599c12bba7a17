"""Tells when two names are one person."""

import os
from contextlib import suppress
from pathlib import Path

from ops_common.identity import Caller, account_name, os_account
from ops_common.settings.access import AccessRules
from ops_service_mgmt.gate.operation import Actor

_NO_LOGIN = 2**32 - 1


def actor_for(caller: Caller, client: str | None = None) -> Actor:
    """A caller who is also the one that started this process has all of its accounts."""
    accounts = _accounts_behind_this_process()
    others = accounts - {caller.user} if caller.user in accounts else ()
    return Actor(caller=caller, client=client, accounts=tuple(sorted(others)))


def login_account() -> str | None:
    """Who logged in. The kernel keeps this through sudo and su."""
    with suppress(OSError):
        if (uid := int(Path("/proc/self/loginuid").read_text())) != _NO_LOGIN:
            return account_name(uid)
    return None


def is_surely(one: Actor, other: Actor, access: AccessRules) -> bool:
    """For what only the requester may do."""
    return other.user in _declared_names({one.user}, access)


def may_be(one: Actor, other: Actor, access: AccessRules) -> bool:
    """For what the requester may never do. In doubt, two names are one person."""
    return bool(_stems(one, access) & _stems(other, access))


def _declared_names(names: set[str], access: AccessRules) -> set[str]:
    people = ({person, *aliases} for person, aliases in access.people.items())
    return names.union(*(known for known in people if known & names))


def _stems(actor: Actor, access: AccessRules) -> set[str]:
    stems = {_stem(name) for name in (actor.user, *actor.accounts)}
    people = ({_stem(person), *map(_stem, aliases)} for person, aliases in access.people.items())
    return stems.union(*(known for known in people if known & stems))


def _stem(name: str) -> str:
    """`alice` for Alice, oidc:alice@example.com and EXAMPLE\\alice."""
    return name.rpartition(":")[2].rpartition("\\")[2].partition("@")[0].casefold()


def _accounts_behind_this_process() -> set[str]:
    """These only ever bar someone from approving, so a forged one gains nothing."""
    import psutil

    accounts = {os.environ.get("SUDO_USER"), os.environ.get("DOAS_USER")}
    with suppress(psutil.Error):
        for ancestor in psutil.Process().parents():
            accounts.add(account_name(ancestor.uids().real))
    # Everything descends from a process of root's.
    return set(filter(None, accounts - {"root"} | {os_account(), login_account()}))
