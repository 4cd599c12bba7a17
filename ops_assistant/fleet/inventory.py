"""The hub's own tool that lists its hosts. It calls none of them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ops_assistant.agent.tools import Reply, Tool
from ops_assistant.fleet.hosts import Host
from ops_common.errors import UserError
from ops_common.results import Model, Result, fit

MAX_ROWS = 50
MAX_LABELS = 50

LIST_HOSTS = Tool(
    name="list_hosts",
    description=(
        "List hosts and their labels. Other tools take `hosts`: comma-separated names, globs and "
        "labels, such as `web-1,db-*` or `role=web,env=prod,!web-3`. They merge the hosts' "
        "results: counts are added, and other figures are those of `host`, the worst one. Always "
        "report their `fleet.unanswered`, `outliers` and `clock_offset_seconds`."
    ),
    parameters={
        "type": "object",
        "properties": {
            "hosts": {"type": "string"},
            "words": {"type": "string", "description": "Only names and label values among these."},
        },
    },
    read_only=True,
)


class HostRow(Model):
    name: str
    labels: dict[str, str]


class Inventory(Result):
    hosts: list[HostRow]
    total: int
    labels: dict[str, int]
    """How many hosts have each of the commonest labels."""


def list_hosts(hosts: Sequence[Host], arguments: dict[str, Any]) -> Reply:
    text = arguments.get("words") or ""
    if arguments.keys() - {"words"} or not isinstance(text, str):
        raise UserError("list_hosts takes two optional arguments, both text: hosts and words.")
    words = set(text.lower().split())

    def is_wanted(name: str) -> bool:
        return not words or bool({name.lower(), name.lower().partition(".")[0]} & words)

    labels = Counter(
        f"{key}={value}" for host in hosts for key, value in host.labels.items() if is_wanted(value)
    )
    rows = [HostRow(name=it.name, labels=dict(it.labels)) for it in hosts if is_wanted(it.name)]
    inventory = Inventory(
        hosts=rows[:MAX_ROWS],
        total=len(rows),
        labels=dict(labels.most_common(MAX_LABELS)),
        truncated=len(rows) > MAX_ROWS or len(labels) > MAX_LABELS,
    )
    return Reply(fit(inventory, "hosts").model_dump_json(), ok=True, structured=True)
