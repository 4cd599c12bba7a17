"""The slash commands, and the tool calls that each stands for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Calls = list[tuple[str, dict[str, Any]]]


@dataclass(frozen=True)
class Order:
    """A command with its details, from a slash command or a plain question."""

    command: str
    service: str | None = None
    minutes: int | None = None
    text: str | None = None
    """What to search for, or the reason for a restart."""
    hosts: str | None = None
    batch_size: int | None = None

    def calls(self) -> Calls:
        where = {"hosts": self.hosts, "batch_size": self.batch_size}
        return [
            (
                tool,
                {name: value for name, value in (arguments | where).items() if value is not None},
            )
            for tool, arguments in COMMANDS[self.command].calls(self)
        ]


@dataclass(frozen=True)
class Command:
    usage: str
    """Its arguments in order: SERVICE, PERIOD or other words for text. Brackets mark optional."""
    description: str
    chinese: str
    calls: Callable[[Order], Calls]


def _search(order: Order) -> Calls:
    since = f"{order.minutes}m" if order.minutes else None
    arguments = {"keyword": order.text, "service": order.service, "since": since}
    return [("search_log_by_keyword", arguments)]


COMMANDS = {
    "why": Command(
        "[SERVICE]",
        "Find what is wrong with a service, or with the host",
        "诊断服务或主机的故障原因",
        lambda order: [("diagnose", {"service": order.service})],
    ),
    "status": Command(
        "[SERVICE]",
        "Show how the host or a service is doing",
        "查看主机或服务的状态",
        lambda order: (
            [("check_service_health", {"service": order.service})]
            if order.service
            else [("get_host_overview", {}), ("list_services", {})]
        ),
    ),
    "errors": Command(
        "[SERVICE] [PERIOD]",
        "Group recent errors",
        "汇总最近的错误日志",
        lambda order: [("get_recent_errors", {"service": order.service, "minutes": order.minutes})],
    ),
    "search": Command("TEXT", "Search the logs", "搜索日志", _search),
    "logs": Command(
        "[SERVICE] [PERIOD]",
        "Group what was logged, at any level",
        "汇总所有级别的日志",
        lambda order: [
            ("get_log_patterns", {"service": order.service, "since": f"{order.minutes or 30}m"})
        ],
    ),
    "restart": Command(
        "SERVICE [REASON]",
        "Restart a service, after you confirm",
        "确认后重启服务",
        lambda order: [("restart_service", {"service": order.service, "reason": order.text})],
    ),
    "services": Command("", "List the services", "列出服务", lambda _: [("list_services", {})]),
    "cpu": Command(
        "",
        "Show CPU use and the busiest processes",
        "查看 CPU 和最忙的进程",
        lambda _: [("get_cpu_usage", {}), ("list_processes", {"sort_by": "cpu", "limit": 10})],
    ),
    "memory": Command(
        "",
        "Show memory use and the largest processes",
        "查看内存和占用最多的进程",
        lambda _: [("get_memory_info", {}), ("list_processes", {"sort_by": "memory", "limit": 10})],
    ),
    "disk": Command("", "Show disk use", "查看磁盘", lambda _: [("get_disk_usage", {})]),
    "ports": Command(
        "", "List listening ports", "查看监听端口", lambda _: [("get_network_info", {})]
    ),
    "hosts": Command(
        "", "List the hosts and their labels", "列出主机及其标签", lambda _: [("list_hosts", {})]
    ),
    "help": Command("", "List these commands", "列出这些命令", lambda _: []),
}
