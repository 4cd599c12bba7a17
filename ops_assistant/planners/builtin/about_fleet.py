"""Says which hosts an answer covers, and which of them stand out."""

from collections.abc import Iterator, Sequence
from typing import Any

from ops_assistant.markdown import code, plain
from ops_assistant.planners.builtin.wording import Evidence, Say, bullets
from ops_common.words import count, listing

REASONS = {
    "unreachable": ("cannot be reached", "无法连接"),
    "timeout": ("no answer in time", "超时未应答"),
    "lost": ("lost during the call", "连接中断"),
    "denied": ("not allowed", "无权限"),
    "failed": ("failed", "出错"),
    "unsupported": ("lacks the tool", "不支持该工具"),
    "missing": ("does not have it", "没有该对象"),
}


def inventory(evidence: Evidence) -> Iterator[str]:
    total, rows = evidence.data["total"], evidence.data["hosts"]
    yield evidence.say(f"**{count(total, 'host')}.**", f"**共 {total} 台主机。**")
    lines = [
        " ".join([plain(row["name"]), *(code(f"{k}={v}") for k, v in row["labels"].items())])
        for row in rows
    ]
    yield bullets([*lines, *[""] * (total - len(rows))], limit=len(rows))


def warning(results: Sequence[dict[str, Any]], say: Say) -> str:
    """It comes first, since the host that does not answer may be the broken one."""
    groups = [it for it in _unanswered(results) if it["reason"] != "missing"]
    if not groups:
        return ""
    lead = say("**Not every host answered:**", "**部分主机没有应答：**")
    return f"{lead}\n{bullets(_absence(group, say) for group in groups)}"


def footnotes(results: Sequence[dict[str, Any]], say: Say) -> Iterator[str]:
    fleets = [data["fleet"] for data in results if "fleet" in data]
    # A finding has already said what is wrong with its host.
    explained = {
        host
        for data in results
        for finding in data.get("findings", ())
        if finding["severity"] != "info"
        for host in finding.get("hosts", ())
    }
    odd = [it for fleet in fleets for it in fleet["outliers"] if it["host"] not in explained]
    if odd:
        yield say("Unlike the other hosts:", "与其他主机不同：")
        yield bullets((_oddity(outlier, say) for outlier in odd), limit=5)
    clocks = {host: off for it in fleets for host, off in it["clock_offset_seconds"].items()}
    if clocks:
        offsets = plain(listing([f"{host} {seconds:+,} s" for host, seconds in clocks.items()]))
        yield say(f"Clocks that differ from the hub's: {offsets}.", f"时钟偏差：{offsets}。")
    if fleets and (asked := fleets[0]["asked"]) > 1:
        answered = min(fleet["answered"] for fleet in fleets)
        scope = say(
            f"From {answered:,} of {asked:,} hosts.", f"结果来自 {asked} 台主机中的 {answered} 台。"
        )
        for group in _unanswered(results):
            if group["reason"] == "missing":
                scope += say(" Not on {}.", "{} 上没有。").format(_names(group))
        yield scope
    elif fleets:
        host = plain(next(data["host"] for data in results if "fleet" in data))
        yield say(f"From {host}.", f"结果来自 {host}。")


def _unanswered(results: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    groups = (it for data in results for it in data.get("fleet", {}).get("unanswered", ()))
    return list({(group["reason"], *group["hosts"]): group for group in groups}.values())


def _names(group: dict[str, Any]) -> str:
    return plain(listing(group["hosts"], shown=20, total=group["host_count"]))


def _absence(group: dict[str, Any], say: Say) -> str:
    detail = plain(group["detail"].partition(" To allow it,")[0])
    return f"{_names(group)}: {say(*REASONS[group['reason']])}. {detail}"


def _oddity(outlier: dict[str, Any], say: Say) -> str:
    differences = (
        say("{} is {}, usually {}", "{} 为 {}，通常为 {}").format(
            code(it["what"]), plain(str(it["value"])), plain(str(it["usual"]))
        )
        for it in outlier["differences"]
    )
    return f"{plain(outlier['host'])}: {'; '.join(differences)}"
