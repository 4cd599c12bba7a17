"""Finds the hosts that a question names, as the tools' `hosts` argument."""

import re
from collections.abc import Mapping
from typing import Any

KnownHosts = Mapping[str, str]
"""A word in lower case, and the host or the label that it stands for."""

_FLAGS = re.IGNORECASE | re.ASCII
_NOUN = r"(?:hosts?|servers?|machines?|nodes?|box(?:es)?)"
_CHINESE_NOUN = r"(?:主机|机器|服务器|节点)"
_AND = r"(?:, and |, ?| and | or | ?[和与、] ?)"
_END = r"(?![\w*=-]|\.\w)"
_GLOB_OR_LABEL = r"!?(?:[\w./-]{1,99}+=[\w.*-]*[\w*]|[\w.-]{0,99}+\*(?:[\w.*-]*[\w*])?)"
# Taken for a host even if none has the name, so that a slip is reported.
_NUMBERED = r"!?[a-z][\w.-]{0,99}(?:-\d|\d\d)(?:[\w.-]*\w)?"
# "in prod" names hosts. "in api" names a service, even if some hosts have role=api.
_PLACE_LABELS = ("env", "environment", "stage", "region", "zone", "dc", "site", "cluster")
_EVERYWHERE = re.compile(
    rf"\b(?:(?:on|across|in|from) )?(?:(?:all|every|each)(?: of)?(?: the| my| our)? {_NOUN}"
    rf"|the (?:whole )?fleet|everywhere)\b|在?(?:所有|全部|每台)的?{_CHINESE_NOUN}(?:上的?|的)?",
    _FLAGS,
)
_AFTER_ON = re.compile(r"(?:^|\s)on (\S+(?:(?:(?<=,) | and )\S+)*)(?:(?<= all) hosts\b)?")
_NARROWING = re.compile(
    r"(?<!\S)!\w|\b(?:except|excluding|exclude|skip(?:ping)?|only|but not|not (?:on|in)"
    r"|other than|apart from|leav(?:e|ing) out)\b|除了|除外|排除|跳过|^[,(-]? ?(?:"
    rf"(?:in|at|on|of|from|with|without|where|but|not|minus|besides|{_NOUN})\b"
    rf"|除|在|(?:{_GLOB_OR_LABEL}|{_NUMBERED}){_END})",
    _FLAGS,
)
_BATCH = re.compile(
    r",? ?(?:(\d{1,4}|one|two|three) at a time|in batches of (\d{1,4})|one by one)\b"
    r"|[，,]? ?每[次批] ?(\d{1,4}) ?台",
    _FLAGS,
)


def known_hosts(inventory: Mapping[str, Any]) -> KnownHosts:
    """From a result of `list_hosts`. A host's name may be given without its domain."""
    names = [row["name"] for row in inventory["hosts"]]
    known = {label.partition("=")[2].lower(): label for label in inventory["labels"]}
    for short in {name.lower().partition(".")[0] for name in names}:
        known[short] = ",".join(it for it in names if it.lower().partition(".")[0] == short)
    return known | {name.lower(): name for name in names}


def split_hosts(text: str, known: KnownHosts, *, bare: bool) -> tuple[str | None, str]:
    """The hosts in a plain question, and the rest of it. With `bare`, a name needs no "on"."""
    terms: list[str] = []

    def take(found: re.Match[str], sign: str = "") -> str:
        # A list that lacks its ending is matched all the same, so that it is read only once.
        if found.groupdict().get("ending", "") is None:
            return found[0]
        words = re.split(_AND, found["terms"], flags=_FLAGS)
        terms.extend(sign + it for word in words for it in known.get(word.lower(), word).split(","))
        return " "

    def listed(*alternatives: str) -> str:
        term = f"(?:{'|'.join(alternatives) or '(?!)'}){_END}"
        return rf"(?<![\w.*=-])(?P<terms>{term}(?:{_AND}{term})*)"

    names = [re.escape(word) for word, meaning in known.items() if "=" not in meaning]
    places = [re.escape(it) for it in known if known[it].partition("=")[0] in _PLACE_LABELS]
    anything = listed(*map(re.escape, known), _GLOB_OR_LABEL, _NUMBERED)
    text, everywhere = _EVERYWHERE.subn(" ", text)
    for pattern in (
        rf"\b(?:on|across) (?:all )?(?:the |my |our )?(?:{_NOUN} )?{anything}(?: {_NOUN}\b)?",
        rf"\b(?:in|from|at|of|for) (?:{_NOUN} )?{listed(*names, *places, _GLOB_OR_LABEL)}",
        rf"在? ?{anything}(?P<ending> ?{_CHINESE_NOUN}?上的?)?",
    ):
        text = re.sub(pattern, take, text, flags=_FLAGS)
    if terms or everywhere:
        text = re.sub(
            rf",? \b(?:except|but not) {anything}", lambda it: take(it, "!"), text, flags=_FLAGS
        )
    elif bare:
        labelled = rf"(?:the |my |our )?{listed(*map(re.escape, known))}(?P<ending> {_NOUN}\b)?"
        for pattern in (labelled, listed(*names, _GLOB_OR_LABEL) if known else "(?!)"):
            text = re.sub(pattern, take, text, flags=_FLAGS)
    hosts = ",".join(terms) or ("*" if everywhere else None)
    return hosts, re.sub(r" (?=[,.?!])", "", " ".join(text.split())).lstrip(",， ")


def split_on(text: str, *, first: bool = False) -> tuple[str | None, str]:
    """The `on HOSTS` of a slash command, and the rest. With `first`, only at the very start."""
    if found := (_AFTER_ON.match if first else _AFTER_ON.search)(text):
        hosts = ",".join(filter(None, re.split(r",| and | ", found[1])))
        return hosts, f"{text[: found.start()]} {text[found.end() :]}".strip()
    return None, text


def may_narrow(hosts: str, following: str) -> bool:
    """Whether the words after a choice of several hosts could be meant to leave some out."""
    return bool(re.search(r"[*?\[=,!]|^all$", hosts) and _NARROWING.search(following))


def split_last_on(keyword: str, known: KnownHosts) -> tuple[str | None, str]:
    """The hosts after a text to search for. "lost on eth-0" is all text, unless that is a host."""
    text, _, place = keyword.rpartition(" on ")
    hosts, left = split_hosts(f"on {place}", known, bare=False)
    is_sure = hosts and (re.search(r"[*=]", hosts) or re.split(_AND, place.lower())[0] in known)
    return (hosts, text) if text and is_sure and not left else (None, keyword)


def split_batch(text: str, *, first: bool = False) -> tuple[int | None, str]:
    if found := (_BATCH.match if first else _BATCH.search)(text):
        word = next(filter(None, found.groups()), "one").lower()
        size = {"one": 1, "two": 2, "three": 3}.get(word) or int(word)
        return size, (text[: found.start()] + text[found.end() :]).strip()
    return None, text
