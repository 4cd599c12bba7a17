"""The hosts' tools as one list, whose size does not depend on the number of hosts."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from mcp import types

from ops_assistant.agent.tools import Tool
from ops_assistant.diagnosis.procedure import DIAGNOSE
from ops_assistant.fleet.calling import is_read_only
from ops_assistant.fleet.hosts import Host
from ops_assistant.fleet.inventory import LIST_HOSTS
from ops_assistant.fleet.rolling import RESTART
from ops_common.access import Access
from ops_common.identity import Caller
from ops_common.server import RIGHT_META_KEY

_HOSTS_TO_READ = {"hosts": {"type": "string", "description": "See list_hosts. Default: all."}}
_HOSTS_TO_CHANGE = {"hosts": {"type": "string", "description": "Only those that the user named."}}
_BATCH_SIZE = {
    "batch_size": {
        "type": "integer",
        "minimum": 1,
        "description": "Several hosts restart in turn, this many at a time. Default: 1.",
    }
}


def usable_tools(hosts: Collection[Host], caller: Caller, access: Access) -> list[Tool]:
    """Those that the hub's rules let `caller` use on at least one host."""
    names = [host.name for host in hosts]
    allowed = {
        "read": access.hosts_allowing(caller, "read", names),
        "restart": access.hosts_allowing(caller, "restart", names),
    }
    offers: dict[str, list[types.Tool]] = defaultdict(list)
    for host in hosts:
        for name, tool in host.tools.items():
            if host.name in allowed.get(str((tool.meta or {}).get(RIGHT_META_KEY)), ()):
                offers[name].append(tool)
    if not offers:
        return []
    own = (DIAGNOSE.name, LIST_HOSTS.name)
    tools = [DIAGNOSE, *(_commonest(each) for name, each in offers.items() if name not in own)]
    return tools if len(hosts) == 1 else [*map(_with_hosts, tools), LIST_HOSTS]


def tool_named(hosts: Iterable[Host], name: str) -> Tool | None:
    if name == DIAGNOSE.name:
        return DIAGNOSE
    offers = [each.tools[name] for host in hosts for each in host.connections if name in each.tools]
    return _commonest(offers) if offers else None


def _commonest(offers: Iterable[types.Tool]) -> Tool:
    """Hosts differ in version, and no single one should decide what a planner is told."""
    versions: dict[object, list[types.Tool]] = defaultdict(list)
    for tool in offers:
        arguments = tuple(tool.input_schema.get("properties", ()))
        versions[tool.description, arguments, is_read_only(tool)].append(tool)
    tool = max(versions.values(), key=len)[0]
    return Tool(tool.name, tool.description or "", tool.input_schema, is_read_only(tool))


def _with_hosts(tool: Tool) -> Tool:
    added: dict[str, object] = dict(_HOSTS_TO_READ if tool.read_only else _HOSTS_TO_CHANGE)
    if tool.name == RESTART:
        added |= _BATCH_SIZE
    properties = tool.parameters.get("properties", {}) | added
    return replace(tool, parameters=tool.parameters | {"properties": properties})
