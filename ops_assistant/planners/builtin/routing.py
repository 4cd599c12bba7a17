"""Turns a slash command, or a common question in English or Chinese, into orders."""

import re
from collections.abc import Collection
from dataclasses import replace

from ops_assistant.planners.builtin.commands import COMMANDS, Order
from ops_assistant.planners.builtin.periods import split_period
from ops_assistant.planners.builtin.places import (
    KnownHosts,
    may_narrow,
    split_batch,
    split_hosts,
    split_last_on,
    split_on,
)
from ops_common.errors import UserError
from ops_common.units import short_name


def _pattern(source: str) -> re.Pattern[str]:
    # ASCII, so that a name ends where Chinese text begins.
    return re.compile(source, re.IGNORECASE | re.ASCII)


_NAME = r"\w(?:[\w.@:-]{0,200}\w)?"

# A question gets every topic that it mentions.
TOPICS = {
    "why": _pattern(
        r"\b(why|wrong|fail\w*|down|crash\w*|broken?|slow|hung|hang\w*|stuck|dead|die[ds]|dying"
        r"|unhealthy|problems?|issues?|diagnose|investigate|troubleshoot|happen\w*|going on"
        r"|up with|attention|restart\w*|not (work|respond|start|runn|answer)\w*|\w+n't|50\ds?"
        r"|is +healthy)\b"
        r"|为什么|为啥|怎么了|怎么回事|问题|故障|原因|挂|崩|卡|慢|失败|诊断|排查|重启|不了|不来|不通|没响应"
    ),
    "errors": _pattern(r"\b(errors?|exceptions?|tracebacks?|fatal)\b|错误|报错|异常"),
    "cpu": _pattern(r"\b(cpus?|load|busy|busiest|top)\b|处理器|负载"),
    "memory": _pattern(r"\b(memory|mem|ram|swap)\b|内存"),
    "disk": _pattern(
        r"\b(disks?|space|storage|inodes?|filesystems?|fill(s|ing|ed) up)\b|磁盘|硬盘|空间"
    ),
    "ports": _pattern(r"\b(ports?|listening|network)\b|端口|网络"),
}
# Otherwise it gets the first of these.
BROAD_TOPICS = {
    "help": _pattern(r"^(help|hi|hello)\W*$|what can you do|^(帮助|你好)|你能做什么"),
    "logs": _pattern(r"\b(logs?|logged|logging)\b|日志"),
    "cpu": _pattern(r"\bprocess(es)?\b|进程"),
    "services": _pattern(r"\b(services|units)\b|(哪些|所有|列出)服务|服务列表"),
    "hosts": _pattern(
        r"^(list|show)( me)?( the| all| my| our)* (hosts|servers|fleet)\W*$|^hosts\W*$"
        r"|how many hosts|(which|what) hosts (are there|do (we|i|you) have)"
        r"|(哪些|列出)主机\W*$|主机列表"
    ),
    "status": _pattern(
        r"\b(status|health\w*|overview|ok|okay|alive|up|running|doing|check|how(?! (do|to|can))"
        r"|differ\w*|odd|outliers?|compare)\b|状态|状况|情况|怎么样|如何|正常|健康|概况|运行|不同|不一样"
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
# Repeats are bounded, or a long message would be read again from each of its words.
SEARCHES = [
    _pattern(
        r"""(?:search|grep|find|look for|搜|查)[^"'“「`]{0,200}+(?<!\w)["'“「`]"""
        r"""(?P<text>.+)["'”」`]"""
    ),
    _pattern(
        r"\b(?:(?:search|grep)(?: [\w.@ -]{1,60}? for| for)?|(?:find|look for)"
        r"(?=.{0,500} logs?\b)) (?P<text>.+?)(?= (?:in|from|over|during|since) |[?.!]{0,9}$)"
    ),
    _pattern(
        r"^(?:(?:are|were) there )?any (?!error|exception|traceback|problem|issue|fail|crash)"
        r"(?P<text>[\w-]{1,60}?)s? in .{0,60}\blogs?\b"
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
    r"|hosts|servers|machines|nodes|fleet|one|other|others|out"
)


_ROLLING = _pattern(r"(?:do a )?rolling[ -](?=restart)(restart)(?: of)?|滚动(重启)")
_REASON = _pattern(r"(?= because |: |[，,] ?因为)")


def is_slash_command(text: str) -> bool:
    return re.match(r"/[A-Za-z]+(\s|$)", text) is not None


def route(
    text: str, known_services: Collection[str] = (), known_hosts: KnownHosts | None = None
) -> list[Order]:
    """No orders means that the question was not understood. One host has no `known_hosts`."""
    if is_slash_command(text):
        return [_parse_slash_command(text, known_hosts or {})]
    text = " ".join(text.replace("’", "'").split())
    if restart := _restart_in(text, known_hosts or {}):
        return [restart]
    keyword, hosts, text = _split_search_and_hosts(text, known_hosts)
    minutes, text = split_period(text)
    service = _service_in(text, known_services)
    if keyword:
        return [Order("search", service, minutes, keyword, hosts)]
    if service:  # A service called "memory-cache" is not a question about memory.
        text = _without(service, text)
    topics = [name for name, pattern in TOPICS.items() if pattern.search(text)]
    topics = topics or [name for name, pattern in BROAD_TOPICS.items() if pattern.search(text)][:1]
    topics = topics or (["why"] if service or hosts else [])
    return [Order(topic, service, minutes, hosts=hosts) for topic in topics]


def may_name_a_service(text: str, known_hosts: KnownHosts | None = None) -> bool:
    """Whether `route` could do better if it knew the services."""
    orders = route(text, known_hosts=known_hosts)
    if is_slash_command(text) or any(order.command == "restart" for order in orders):
        return False
    _, text = split_period(_split_search_and_hosts(text, known_hosts)[2])
    understood = {order.service for order in orders}
    return any(word not in understood for word in _unusual_words(text))


def possible_hosts(text: str) -> list[str]:
    """The words that could be a host's name or a label's value."""
    if is_slash_command(text):
        text = (split_on(text)[0] or "") if text.lower().startswith("/search") else ""
    words = _pattern(r"\w(?:[\w.-]*\w)?").findall(text.lower())
    return [word for word in dict.fromkeys(words) if not COMMON_WORDS.fullmatch(word)]


def _restart_in(text: str, known_hosts: KnownHosts) -> Order | None:
    # A host that the reason mentions is not one to restart on.
    order, *reason = _REASON.split(text, maxsplit=1)
    batch_size, order = split_batch(_ROLLING.sub(r"\1\2", order))
    hosts, order = split_hosts(order, known_hosts, bare=False)
    for pattern in RESTARTS:
        found = pattern.fullmatch("".join([order, *reason]))
        if found and not COMMON_WORDS.fullmatch(found["service"]):
            why = found.groupdict().get("text")
            return Order("restart", found["service"], text=why, hosts=hosts, batch_size=batch_size)
    return None


def _split_search_and_hosts(
    text: str, known_hosts: KnownHosts | None
) -> tuple[str | None, str | None, str]:
    keyword, rest = _split_search(text)
    if known_hosts is None:
        return keyword, None, rest
    hosts, rest = split_hosts(rest, known_hosts, bare=True)
    is_quoted = keyword and any(quote + keyword in text for quote in "\"'“「`")
    if keyword and not (hosts or is_quoted):
        hosts, keyword = split_last_on(keyword, known_hosts)
    return keyword, hosts, rest


def _split_search(text: str) -> tuple[str | None, str]:
    for pattern in SEARCHES:
        if found := pattern.search(text):
            return found["text"], text[: found.start("text")] + text[found.end("text") :]
    return None, text


def _is_vocabulary(word: str) -> bool:
    patterns = (COMMON_WORDS, *TOPICS.values(), *BROAD_TOPICS.values())
    return word.lower() in ("search", "grep") or any(p.fullmatch(word) for p in patterns)


def _unusual_words(text: str) -> list[str]:
    return [w for w in dict.fromkeys(_pattern(_NAME).findall(text)) if not _is_vocabulary(w)]


def _service_in(text: str, known_services: Collection[str]) -> str | None:
    known = {short_name(name).lower(): name for name in known_services}
    for word in _unusual_words(text):
        if name := known.get(short_name(word).lower()):
            return name
    named = (found["service"] for found in SUBJECT.finditer(text))
    return next((word for word in named if not _is_vocabulary(word)), None)


def _without(service: str, text: str) -> str:
    return _pattern(rf"\b{re.escape(short_name(service))}\b").sub(" ", text)


def _parse_slash_command(text: str, known_hosts: KnownHosts) -> Order:
    first, *others = text.split(maxsplit=1)
    name, rest = first[1:].lower(), "".join(others)
    if name not in COMMANDS:
        raise UserError(f"There is no command /{name}. /help lists them.")
    usage = COMMANDS[name].usage
    order, rest = _with_hosts(Order(name), rest, known_hosts)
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


def _with_hosts(order: Order, rest: str, known_hosts: KnownHosts) -> tuple[Order, str]:
    """Takes `on HOSTS` from a slash command. A reason or a text to find may say "on" too."""
    if order.command == "restart":
        service, _, tail = " ".join(rest.split()).partition(" ")
        hosts, tail = split_on(tail, first=True)
        batch_size, tail = split_batch(tail, first=True)
        if hosts and may_narrow(hosts, _REASON.split(f" {tail}")[0].strip()):
            raise UserError(
                "Write the hosts as one list, such as web-*,!web-1 or web-*,env=staging. If the "
                'words after them are the reason, start it with "because". Nothing was done.'
            )
        return replace(order, hosts=hosts, batch_size=batch_size), f"{service} {tail}"
    if order.command == "search":
        hosts, rest = split_last_on(rest, known_hosts)
        return replace(order, hosts=hosts), rest
    hosts, rest = split_on(rest)
    return replace(order, hosts=hosts), rest
