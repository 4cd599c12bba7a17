"""Folds the hosts' own summaries into one. What they all say is said once."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ops_common.words import count, listing

# With more hosts than this, pids and uptimes would hide the lines that matter.
DETAILED_HOSTS = 10


def summarise(summaries: Mapping[str, str], batch_size: int, without: Sequence[str]) -> str:
    hosts = list(summaries)
    sayers: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for host, summary in summaries.items():
        question, *facts = summary.splitlines()
        sayers["Action"][question.removesuffix(f" on {host}?")].append(host)
        for line in dict.fromkeys(facts):
            label, _, value = line.partition(": ")
            if len(hosts) > DETAILED_HOSTS and label == "State":
                value = re.sub(r", pid \d+$", "", value)
            if label != "Host" and (label != "Uptime" or len(hosts) <= DETAILED_HOSTS):
                sayers[label][value].append(host)
    subject = max(actions := sayers["Action"], key=lambda action: len(actions[action]))
    if len(actions) == 1:
        del sayers["Action"]
    pace = "all at once" if batch_size >= len(hosts) > 1 else f"{batch_size} at a time"
    lines = [
        f"{subject} on {count(len(hosts), 'host')}, {pace}?",
        f"Hosts: {', '.join(hosts)}",
        "Order: as listed, each batch healthy before the next; a failure stops the rest",
        *([f"Left out: {listing(without)}, where there is no such service"] if without else []),
    ]
    # The requester's own words stay last.
    for label in sorted(sayers, key=lambda label: label == "Reason"):
        lines += (f"{label}: {line}" for line in _values(sayers[label], len(hosts)))
    return "\n".join(lines)


def _values(sayers: Mapping[str, list[str]], total: int) -> list[str]:
    """The rarest first. The commonest is for "the others" where that is shorter and still exact."""
    *rarer, (commonest, most) = sorted(sayers.items(), key=lambda pair: len(pair[1]))
    lines = [f"{value} ({', '.join(hosts)})" for value, hosts in rarer]
    named = {host for _, hosts in rarer for host in hosts}
    if len(most) == total:
        return [*lines, commonest]
    is_the_rest = len(most) > 3 and named.isdisjoint(most) and len(named) + len(most) == total
    return [*lines, f"{commonest} ({f'the other {len(most)}' if is_the_rest else ', '.join(most)})"]
