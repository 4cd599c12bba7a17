"""Who has a say on an operation, and when two names are one person."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from ops_common.access import AccessDeniedError
from ops_common.identity import Caller, account_name, os_account
from ops_service_mgmt.gate.operation import Actor, Operation
from ops_service_mgmt.gate.plan import require_right
from ops_service_mgmt.host import Host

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


def require_say(host: Host, actor: Actor, operation: Operation, yes: bool) -> None:
    """Raise unless `actor` is one who may give this answer."""
    people = [{name, *others} for name, others in host.access.current().people.items()]
    requester = operation.requester
    is_requester = actor.user in _with_aliases({requester.user}, people)
    if operation.state == "asked":
        if not is_requester:
            raise AccessDeniedError(f"Only {requester.user}, who was asked, may answer.")
    elif yes and operation.second_approver:
        if _could_be_one_person(actor, requester, people):
            raise AccessDeniedError(
                f"A second person must approve this, and {actor.user} counts as its "
                f"requester, {requester.user}. Ask someone else who has the approve right."
            )
        require_right(host, actor.caller, "approve", operation.targets)
    elif not is_requester:
        require_right(host, actor.caller, "approve", operation.targets)


def has_say(host: Host, actor: Actor, operation: Operation, yes: bool) -> bool:
    try:
        require_say(host, actor, operation, yes)
    except AccessDeniedError:
        return False
    return True


def _with_aliases(names: set[str], people: list[set[str]]) -> set[str]:
    return names.union(*(person for person in people if person & names))


def _could_be_one_person(one: Actor, other: Actor, people: list[set[str]]) -> bool:
    """In doubt, they are: this only ever bars someone from approving."""
    alike = [set(map(_stem, person)) for person in people]
    first, second = (
        _with_aliases({_stem(name) for name in (actor.user, *actor.accounts)}, alike)
        for actor in (one, other)
    )
    return not first.isdisjoint(second)


def _stem(name: str) -> str:
    """`alice` for Alice, oidc:alice@example.com and EXAMPLE\\alice."""
    return name.rpartition(":")[2].rpartition("\\")[2].partition("@")[0].casefold()


@cache
def _accounts_behind_this_process() -> set[str]:
    """They grant nothing, so a forged variable gains nothing."""
    import psutil

    accounts = {os.environ.get("SUDO_USER"), os.environ.get("DOAS_USER")}
    with suppress(psutil.Error):
        for ancestor in psutil.Process().parents():
            accounts.add(account_name(ancestor.uids().real))
    # Everything descends from a process of root's.
    return set(filter(None, accounts - {"root"} | {os_account(), login_account()}))
