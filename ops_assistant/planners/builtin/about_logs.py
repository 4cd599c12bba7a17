"""Describes the logs server's results."""

from collections.abc import Iterator
from typing import Any

from ops_assistant.markdown import block, code, plain
from ops_assistant.planners.builtin.wording import Evidence, bullets, moment, where
from ops_common.text import clip
from ops_common.words import count, duration

LINE_CHARACTERS = 240
SHOWN_MATCHES = 10


def errors(evidence: Evidence) -> Iterator[str]:
    data, say = evidence.data, evidence.say
    minutes = evidence.arguments.get("minutes", 30)
    period = say(f"in the last {duration(int(minutes) * 60)}", f"最近 {minutes} 分钟")
    if data["total"]:
        total = _total(evidence, "error")
        yield say(f"**{total} {period}.**", f"**{period}有{total}错误。**")
        yield _groups(evidence)
    elif not data["coverage"]["read"]:
        yield say("**No log could be read.**", "**没有可读取的日志。**")
    elif data["coverage"]["gaps"]:
        yield say(
            f"**The logs that could be read show no error {period}.**",
            f"**已读取的日志中，{period}没有错误。**",
        )
    else:
        yield say(f"**No errors {period}.**", f"**{period}没有错误。**")


def patterns(evidence: Evidence) -> Iterator[str]:
    total, since = _total(evidence, "record"), moment(evidence.data["since"])
    yield evidence.say(f"**{total} since {since}.**", f"**{since} 以来有{total}日志。**")
    yield _groups(evidence)


def matches(evidence: Evidence) -> Iterator[str]:
    total, keyword = _total(evidence, "record"), code(str(evidence.arguments["keyword"]))
    yield evidence.say(f"**{total}** with {keyword}.", f"有{total}日志包含 {keyword}。")
    if found := evidence.data["matches"][:SHOWN_MATCHES]:
        yield block(
            "\n".join(
                f"{record.get('host', '')} {record['source']}: {_headline(record['text'])}".lstrip()
                for record in found
            )
        )


def _total(evidence: Evidence, noun: str) -> str:
    total = evidence.data["total"]
    bound = "" if evidence.data["total_is_exact"] else evidence.say("At least ", "至少")
    return bound + evidence.say(count(total, noun), f" {total:,} 条")


def _groups(evidence: Evidence) -> str:
    def line(group: dict[str, Any]) -> str:
        last = moment(group["last_seen"])
        facts = [plain(group["source"]), evidence.say(f"last at {last}", f"最近一次 {last}")]
        if group["is_new"]:
            facts.append(evidence.say("new", "新出现"))
        text = group["sample"] if group["count"] == 1 else group["pattern"]
        return f"{group['count']:,} × {code(_headline(text))} ({', '.join(facts)}){where(group)}"

    return bullets(map(line, evidence.data["groups"]), limit=8)


def _headline(text: str) -> str:
    return clip(text.partition("\n")[0], LINE_CHARACTERS)
