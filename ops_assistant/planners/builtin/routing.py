"""Turns a slash command, or a common question in English or Chinese, into orders."""

import re
from collections.abc import Collection
from dataclasses import replace

from ops_assistant.planners.builtin.commands import COMMANDS, Order
from ops_assistant.planners.builtin.periods import split_period
from ops_common.errors import UserError
from ops_common.settings.services import short_name


def _pattern(source: str) -> re.Pattern[str]:
    # ASCII, so that a name ends where Chinese text begins.
    return re.compile(source, re.IGNORECASE | re.ASCII)


_NAME = r"\w(?:[\w.@:-]{0,200}\w)?"

# A question gets every topic that it mentions.
TOPICS = {
    "why": _pattern(
        r"\b(why|wrong|fail\w*|down|crash\w*|broken?|slow|hung|hang\w*|stuck|dead|die[ds]|dying"
        r"|unhealthy|problems?|issues?|diagnose|investigate|troubleshoot|happen\w*|going on"
        r"|up with|attention|restart\w*|not (work|respond|start|runn|answer)\w*|\w+n't|50\ds?)\b"
        r"|为什么|为啥|怎么了|怎么回事|问题|故障|原因|挂|崩|卡|慢|失败|诊断|排查|重启|不了|不来|不通|没响应"
    ),
    "errors": _pattern(r"\b(errors?|exceptions?|tracebacks?|fatal)\b|错误|报错|异常"),
    "cpu": _pattern(r"\b(cpus?|load|busy|busiest|top)\b|处理器|负载"),
    "memory": _pattern(r"\b(memory|mem|ram|swap)\b|内存"),
    "disk": _pattern(r"\b(disks?|space|storage|inodes?|filesystems?)\b|磁盘|硬盘|空间"),
    "ports": _pattern(r"\b(ports?|listening|network)\b|端口|网络"),
}
# Otherwise it gets the first of these.
BROAD_TOPICS = {
    "help": _pattern(r"^(help|hi|hello)\W*$|what can you do|^(帮助|你好)|你能做什么"),
    "logs": _pattern(r"\b(logs?|logged|logging)\b|日志"),
    "cpu": _pattern(r"\bprocess(es)?\b|进程"),
    "services": _pattern(r"\b(services|units)\b|(哪些|所有|列出)服务|服务列表"),
    "status": _pattern(
        r"\b(status|health\w*|overview|ok|okay|alive|up|running|doing|check|how(?! (do|to|can))"
        r")\b|状态|状况|情况|怎么样|如何|正常|健康|概况|运行"
    ),
}

# Only a whole message that is plainly an order. "why did api restart?" is a question.
RESTARTS = [
    _pattern(
        rf"(?:(?:please|pls|ok|okay|now|go ahead and),? )*(?P<polite>(?:can|could|would) you "
        rf"(?:please )?)?restart (?:the |service )?(?P<service>{_NAME})(?: service)?"
        r"(?:,? (?:please|now|for me))*(?:(?: because|:) (?P<text>.+)|[.!]*(?(polite)\??))"
    ),
    _pattern(
        rf"(?:请|麻烦|帮我|帮忙|现在|立即|马上)*(?:重启|重新启动)(?:一?下)? ?(?P<service>{_NAME}) ?"
        r"(?:服务)?吧?(?:[，,] ?因为(?P<text>.+)|[。！.!]*)"
    ),
    _pattern(
        rf"(?:请|麻烦|帮我|帮忙)*把 ?(?P<service>{_NAME}) ?(?:服务)?重启(?:一?下)?吧?[。！.!]*"
    ),
]
SEARCHES = [
    _pattern(
        r"""(?:search|grep|find|look for|搜|查)[^"'“「`]*(?<!\w)["'“「`](?P<text>.+)["'”」`]"""
    ),
    _pattern(
        r"\b(?:(?:search|grep)(?: [\w.@ -]{1,60}? for| for)?|(?:find|look for)(?=.* logs?\b)) "
        r"(?P<text>.+?)(?= (?:in|from|over|during|since) |[?.!]*$)"
    ),
    _pattern(
        r"(?:搜索|查找|搜|包含)(?:一下)?(?:日志[中里]?的?)?(?:包含)? ?"
        r"(?P<text>[^的。？]+?) ?(?:的|[。？]|$)"
    ),
]
# Places where a sentence names a service, so that a name the host does not know is reported.
SUBJECT = _pattern(
    r"\b(?:why (?:is|does|did|has|isn't|doesn't|won't|can't)|(?:wrong|up|on) with|diagnose"
    r"|investigate|(?:status|health) of|how is|how's|(?:errors?|logs?) (?:in|from|for|of)|^is)"
    rf" (?:the |my |our )?(?:service )?(?P<service>{_NAME})"
)
COMMON_WORDS = _pattern(
    r"a|all|an|and|any|anything|are|box|can|could|current\w*|did|do|does|everything|for|from|full"
    r"|has|have|here|high|host|i|in|is|it|last|lately|list|log|machine|many|me|much|my|node|not|now"
    r"|of|on|our|over|past|please|recent\w*|right|s|server|service|show|since|so|something|system"
    r"|t|tell|that|the|there|things|this|too|usage|use|using|was|we|were|what|which|with|you"
)


def is_slash_command(text: str) -> bool:
    return re.match(r"/[A-Za-z]+(\s|$)", text) is not None


def route(text: str, known_services: Collection[str] = ()) -> list[Order]:
    """No orders means that the question was not understood."""
    if is_slash_command(text):
        return [_parse_slash_command(text)]
    text = " ".join(text.replace("’", "'").split())
    for pattern in RESTARTS:
        if (found := pattern.fullmatch(text)) and not COMMON_WORDS.fullmatch(found["service"]):
            return [Order("restart", found["service"], text=found.groupdict().get("text"))]
    keyword, text = _split_search(text)
    minutes, text = split_period(text)
    service = _service_in(text, known_services)
    if keyword:
        return [Order("search", service, minutes, keyword)]
    if service:  # A service called "memory-cache" is not a question about memory.
        text = _without(service, text)
    topics = [name for name, pattern in TOPICS.items() if pattern.search(text)]
    topics = topics or [name for name, pattern in BROAD_TOPICS.items() if pattern.search(text)][:1]
    return [Order(topic, service, minutes) for topic in topics or (["why"] if service else [])]


def may_name_a_service(text: str) -> bool:
    """Whether `route` could do better if it knew this host's services."""
    orders = route(text)
    if is_slash_command(text) or any(order.command == "restart" for order in orders):
        return False
    _, text = split_period(_split_search(text)[1])
    understood = {order.service for order in orders}
    return any(not _is_vocabulary(w) and w not in understood for w in _pattern(_NAME).findall(text))


def _split_search(text: str) -> tuple[str | None, str]:
    for pattern in SEARCHES:
        if found := pattern.search(text):
            return found["text"], text[: found.start("text")] + text[found.end("text") :]
    return None, text


def _is_vocabulary(word: str) -> bool:
    patterns = (COMMON_WORDS, *TOPICS.values(), *BROAD_TOPICS.values())
    return word.lower() in ("search", "grep") or any(p.fullmatch(word) for p in patterns)


def _service_in(text: str, known_services: Collection[str]) -> str | None:
    known = {short_name(name).lower(): name for name in known_services}
    for word in _pattern(_NAME).findall(text):
        if not _is_vocabulary(word) and (name := known.get(short_name(word).lower())):
            return name
    named = (found["service"] for found in SUBJECT.finditer(text))
    return next((word for word in named if not _is_vocabulary(word)), None)


def _without(service: str, text: str) -> str:
    return _pattern(rf"\b{re.escape(short_name(service))}\b").sub(" ", text)


def _parse_slash_command(text: str) -> Order:
    first, *others = text.split(maxsplit=1)
    name, rest = first[1:].lower(), "".join(others)
    if name not in COMMANDS:
        raise UserError(f"There is no command /{name}. /help lists them.")
    usage = COMMANDS[name].usage
    order = Order(name)
    if "PERIOD" in usage:
        minutes, rest = split_period(rest)
        order = replace(order, minutes=minutes)
    words = rest.split()
    if "SERVICE" in usage and words:
        order, words = replace(order, service=words[0]), words[1:]
    if usage == "TEXT" and words:
        return replace(order, text=re.sub(r"""^(["'])(.+)\1$""", r"\2", rest))
    if words and "REASON" in usage:
        return replace(order, text=" ".join(words))
    if words or (usage[:1].isalpha() and not order.service):
        raise UserError(f"Use it like this: /{name} {usage}".strip())
    return order
