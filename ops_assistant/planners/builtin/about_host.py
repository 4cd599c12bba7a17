"""Describes the status server's results."""

from collections.abc import Iterator
from dataclasses import replace

from ops_assistant.markdown import code, plain
from ops_assistant.planners.builtin.wording import Evidence, bullets, findings, where
from ops_common.words import duration, size

FULLEST_DISKS = 3


def overview(evidence: Evidence) -> Iterator[str]:
    data, say = evidence.data, evidence.say
    yield from findings(evidence)
    host, uptime = plain(data["host"]), duration(data["uptime_seconds"])
    yield say(f"{host} has been up for {uptime}.", f"{host} 已运行 {uptime}。")
    yield bullets(
        [
            *cpu(replace(evidence, data=data["cpu"])),
            *memory(replace(evidence, data=data["memory"])),
            *_filesystems(replace(evidence, data=data["disks"]))[:FULLEST_DISKS],
        ]
    )


def cpu(evidence: Evidence) -> Iterator[str]:
    data = evidence.data
    if data["percent"] is not None:
        load = ", ".join(f"{value:.2f}" for value in data["load_average"] or [])
        yield evidence.say(
            f"CPU: {data['percent']:.0f}% of {data['cores']} cores, load {load}",
            f"CPU：{data['percent']:.0f}%（{data['cores']} 核），负载 {load}",
        ) + _among_hosts(evidence)


def memory(evidence: Evidence) -> Iterator[str]:
    data = evidence.data
    if data["percent"] is not None:
        available, total = size(data["available_bytes"]), size(data["total_bytes"])
        yield evidence.say(
            f"Memory: {data['percent']:.0f}% used, {available} of {total} available",
            f"内存：已用 {data['percent']:.0f}%，可用 {available}，共 {total}",
        ) + _among_hosts(evidence)


def disks(evidence: Evidence) -> Iterator[str]:
    yield from findings(evidence)
    yield bullets(_filesystems(evidence))


def processes(evidence: Evidence) -> Iterator[str]:
    yield bullets(
        f"{code(row['name'])} (pid {row['pid']}): "
        f"{row['cpu_percent']:.0f}% CPU, {size(row['memory_bytes'])}{where(row)}"
        for row in evidence.data["processes"]
    )


def ports(evidence: Evidence) -> Iterator[str]:
    listeners = evidence.data["listeners"]
    yield evidence.say(f"Listening ports: {len(listeners)}", f"监听端口：{len(listeners)} 个")
    yield bullets(
        (
            f"{row['protocol']} {code(row['address'])} port {row['port']}: "
            + (
                f"{code(by['name'])} (pid {by['pid']})"
                if (by := row["owner"])
                else plain(row["user"])
            )
            + where(row)
            for row in listeners
        ),
        limit=30,
    )


def _among_hosts(evidence: Evidence) -> str:
    """With several hosts, the figures before this are the highest one's."""
    data = evidence.data
    if "percent_by_host" not in data:
        return ""
    _, *next_highest = data["percent_by_host"].items()
    others = ", ".join(f"{plain(host)} {percent:.0f}%" for host, percent in next_highest[:4])
    usual = f"{data['median_percent']:.0f}%"
    return where(data) + evidence.say(
        f"; then {others}; median {usual}", f"；其次 {others}；中位数 {usual}"
    )


def _filesystems(evidence: Evidence) -> list[str]:
    return [
        evidence.say(
            "Disk {}: {}% full, {} free, inodes {}%", "磁盘 {}：已用 {}%，剩余 {}，inode {}%"
        ).format(
            code(row["mount"]), row["percent"], size(row["available_bytes"]), row["inode_percent"]
        )
        + where(row)
        for row in sorted(evidence.data["filesystems"], key=lambda row: -row["percent"])
    ]
