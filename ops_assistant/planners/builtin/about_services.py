"""Describes the service server's results."""

from collections.abc import Iterator

from ops_assistant.markdown import block, code, plain
from ops_assistant.planners.builtin.wording import Evidence, bullets, findings, where
from ops_common.words import duration

QUIET_STATES = ("running", "finished", "stopped")


def listing(evidence: Evidence) -> Iterator[str]:
    data = evidence.data
    states = ", ".join(f"{number} {state}" for state, number in data["states"].items())
    yield evidence.say(f"Services: {states or 'none'}", f"服务：{states or '无'}")
    rows = sorted(data["services"], key=lambda row: row["state"] in QUIET_STATES)
    yield bullets(f"{code(row['name'])} {row['state']}{where(row)}" for row in rows)


def health(evidence: Evidence) -> Iterator[str]:
    data = evidence.data
    yield from findings(evidence)
    facts = [data["state"]]
    if data["pid"]:
        facts += [f"pid {data['pid']}", f"up {duration(data['uptime_seconds'] or 0)}"]
    yield f"{code(data['name'])}: {', '.join(facts)}{where(data)}"


def operation(evidence: Evidence) -> Iterator[str]:
    data = evidence.data
    headline, *details = data["message"].split("\n")
    yield plain(headline)
    yield bullets(map(plain, details))
    if data["outcome"] == "pending_approval":
        yield block(data["summary"])
    if lines := data.get("last_log_lines"):
        yield block("\n".join(lines))
