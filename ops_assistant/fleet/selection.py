"""Which hosts a call is for."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Any

from natsort import natsorted

from ops_assistant.fleet.hosts import HANDLE_SEPARATOR, Host
from ops_common.errors import UserError
from ops_common.text import clip
from ops_common.words import listing

MAX_SELECTOR_CHARACTERS = 20_000
HANDLE_ARGUMENTS = ("ref", "cursor")


def address(
    hosts: Mapping[str, Host], arguments: Mapping[str, Any]
) -> tuple[list[Host] | None, dict[str, Any]]:
    """The hosts that `arguments` name, if they name any, and the arguments to send to them."""
    rest = dict(arguments)
    wanted = rest.pop("hosts", None)
    for name in HANDLE_ARGUMENTS:
        owner, separator, handle = str(rest.get(name)).partition(HANDLE_SEPARATOR)
        if separator and owner in hosts:
            return [hosts[owner]], rest | {name: handle}
    if isinstance(wanted, list) and all(isinstance(term, str) for term in wanted):
        wanted = ",".join(wanted)
    if wanted is not None and (
        not isinstance(wanted, str) or len(wanted) > MAX_SELECTOR_CHARACTERS
    ):
        raise UserError("Give hosts as names, globs or labels, such as web-1,db-*,env=prod.")
    return (select(hosts, wanted) if wanted and wanted.strip() else None), rest


def select(hosts: Mapping[str, Host], selector: str) -> list[Host]:
    """Names and globs add up, in the order given. Labels narrow them down, and `!` leaves out.

    A term that fits no host is an error, so that a slip never shrinks an answer unnoticed.
    """
    if selector in hosts:
        return [hosts[selector]]
    named: list[str] = []
    left_out: set[str] = set()
    by_label: dict[str, set[str]] = defaultdict(set)
    for term in dict.fromkeys(re.findall(r"[^\s,]+", selector)):
        matches = _matching(hosts, term.removeprefix("!"))
        if term.startswith("!"):
            left_out.update(matches)
        elif "=" in term:
            by_label[term.partition("=")[0]].update(matches)
        else:
            named += natsorted(matches)
    chosen = [
        hosts[name]
        for name in dict.fromkeys(named or natsorted(hosts))
        if name not in left_out and all(name in holders for holders in by_label.values())
    ]
    if not chosen or not (named or left_out or by_label):
        raise UserError(f"No host fits all of {clip(selector, 200)!r}. {_known('Hosts', hosts)}")
    return chosen


def _matching(hosts: Mapping[str, Host], term: str) -> list[str]:
    if term in hosts:
        return [term]
    key, is_label, value = term.partition("=")
    if is_label:
        known = {f"{k}={v}" for host in hosts.values() for k, v in host.labels.items()}
        values = {name: host.labels[key] for name, host in hosts.items() if key in host.labels}
    else:
        known, values = set(hosts), {name: name for name in hosts}
        value = "*" if term == "all" else term
    if matches := [name for name, own in values.items() if fnmatchcase(own.lower(), value.lower())]:
        return matches
    term = clip(term, 80)
    close = get_close_matches(term, known, cutoff=0.8)
    hint = _known("Labels" if is_label else "Hosts", known)
    hint = f"Did you mean {' or '.join(natsorted(close))}?" if close else hint
    raise UserError(f"No host matches {term!r}. {hint}")


def _known(title: str, names: Collection[str]) -> str:
    return f"{title}: {listing(natsorted(names)) or 'none'}."
