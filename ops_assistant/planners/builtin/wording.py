"""What the describers of tool results share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from ops_assistant.markdown import code, plain
from ops_common.text import clip
from ops_common.units import short_name
from ops_common.words import listing

Say = Callable[[str, str], str]
"""Picks the English or the Chinese wording."""


@dataclass(frozen=True)
class Evidence:
    data: dict[str, Any]
    arguments: dict[str, Any]
    say: Say


def bullets(items: Iterable[str], limit: int = 10) -> str:
    lines = [f"- {item}" for item in items]
    hidden = len(lines) - limit
    return "\n".join([*lines[:limit], f"- … +{hidden}"] if hidden > 0 else lines)


def where(row: dict[str, Any]) -> str:
    """The hosts of a row that was merged from several hosts' results, to follow its text."""
    hosts = row.get("hosts") or ([row["host"]] if "host" in row else [])
    return f" @ {plain(listing(hosts, shown=3, total=row.get('host_count', 0)))}" if hosts else ""


def moment(time: str | None) -> str:
    if time is None:
        return "--:--"
    then = datetime.fromisoformat(time)
    is_today = then.date() == datetime.now(UTC).date()
    return then.strftime("%H:%M:%S UTC" if is_today else "%Y-%m-%d %H:%M:%S UTC")


def findings(evidence: Evidence) -> Iterator[str]:
    """The likeliest cause in full, and the others in a line each."""
    if not evidence.data["findings"]:
        return
    first, *others = evidence.data["findings"]
    say = evidence.say
    yield f"**{plain(first['summary'])}**"
    if first["severity"] != "info":
        yield bullets((plain(clip(fact, 300)) for fact in first["evidence"]), limit=5)
        step = say("Next step: ", "下一步：") + plain(first["next_step"])
        if first["restart_helps"] and first["service"]:
            on = f" on {','.join(first['hosts'])}" if "hosts" in first else ""
            step += f" {code('/restart ' + short_name(first['service']) + on)}"
        yield step
    if others:
        yield say("Also:", "另外：")
        yield bullets((plain(finding["summary"]) for finding in others), limit=5)
