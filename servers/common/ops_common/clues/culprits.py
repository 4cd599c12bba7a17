"""Picks the path, port or address out of an error message."""

import re
from collections.abc import Callable

Finder = Callable[[str], str | None]

SETTINGS_SUFFIXES = (
    *(".conf", ".cfg", ".cnf", ".config", ".ini", ".env", ".toml", ".yaml", ".yml", ".json"),
    *(".xml", ".properties", ".hcl"),
)

_SETTINGS_SUFFIX = f"(?:{'|'.join(map(re.escape, SETTINGS_SUFFIXES))})"
_HOST = r"\d{1,3}(?:\.\d{1,3}){3}|\[[0-9a-fA-F:]+\]|::1|[A-Za-z][\w-]*(?:\.[\w-]+)*"
_DOMAIN = (
    r"\b((?:[a-z][\w-]*\.)+(?:com|net|org|io|local|internal|invalid|example|test|lan))\b(?!\.\w)"
)
# `server.js:80` and `line 80` are places in a program, not ports.
_PLACE_IN_CODE = re.compile(
    r"[\w/.-]+\.(?:[cm]?js|ts|py|rb|go|rs|java|kt|php|c|cc|cpp|h|pl|pm|exs?|erl|cs):\d+"
    rf"|[\w/.-]+{_SETTINGS_SUFFIX}:\d+"
    r"|\bnode:\S+|\[(?:eval|stdin)\]:\d+|\b\d\d:\d\d:\d\d\S*|\b(?:client|server): \S+"
    r"|\b(?:host|referrer): \"\S+"
    r"|\b(?:line|errno|pid|code|status)\W{1,3}\d+",
    re.IGNORECASE,
)
_ADDRESSES = (
    rf"(?<![\w.-])({_HOST}):(\d{{2,5}})\b(?![.:]\d)",
    rf"\b(?:host=|at |to )[\"']?({_HOST})[\"']?(?: \([^)]*\))?,? port[ =](\d{{2,5}})\b",
    rf"\([\"']({_HOST})[\"'], ?(\d{{2,5}})\b",
    rf"/dev/tcp/({_HOST})/(\d{{2,5}})\b",
)
_PORT = re.compile(
    r"(?:(?<![a-z])port|(?-i:Port)|\blisten|\bbind|(?<!\S)-p)[\"']?"
    r"(?:[ \t=:>]{1,4}|, ?)[\"']?(\d{2,5})\b(?!\.\d)"
    r"|(?:^|[\s=*:]|(?<!\w)[\"']):(\d{2,5})\b|\(\([\"']{2}, ?(\d{2,5})\b",
    re.IGNORECASE,
)
_PATH = re.compile(
    r"[\"'`‘“](/[^\"'`’”]*)[\"'’”]|(?:(?<![\w./:>-])|(?<=unix:))(/[\w.@+~-][\w.@+~/-]*)"
)


def ports_in(text: str) -> list[int]:
    text = _PLACE_IN_CODE.sub(" ", text)
    numbers = [port for pattern in _ADDRESSES for _, port in re.findall(pattern, text)]
    numbers += ("".join(groups) for groups in _PORT.findall(text))
    return [port for port in dict.fromkeys(map(int, numbers)) if 0 < port < 65536]


def port(text: str) -> str | None:
    return next(map(str, ports_in(text)), socket_file(text))


def address(text: str) -> str | None:
    if file := socket_file(text):
        return file
    text = _PLACE_IN_CODE.sub(" ", text)
    for pattern in _ADDRESSES:
        if found := re.findall(pattern, text):
            # `read tcp 10.0.0.1:4711->10.0.0.2:5432` names the far end last.
            return ":".join(found[-1 if "->" in text else 0])
    return next((f"port {number}" for number in ports_in(text)), None)


def path(text: str) -> str | None:
    # Perl, PHP and shells name their own script beside the error.
    script = r"\bat \S+ line \d+|(?<=\S) in \S+ on line \d+|^\S+: (?:line )?\d+: "
    text = re.sub(rf"{script}|request: \"[^\"]*\"", " ", text)
    found = _PATH.findall(text)
    quoted, bare = [each for each, _ in found if each], [each for _, each in found if each]
    relative = re.findall(r"(?:: |open )[\"']([\w.][\w./-]*)[\"']|\bopen ([\w./-]+): ", text)
    paths = quoted[:1] or [*filter(None, map("".join, relative))] or bare[-1:]
    return paths[0].rstrip(".") if paths else None


def socket_file(text: str) -> str | None:
    return matching(r"(/[\w./-]*(?:\.sock(?:et)?|\.s\.PGSQL\.\d+))\b")(text)


def lock_file(text: str) -> str | None:
    return matching(r"((?:/|\b)[\w./-]*(?:\.(?:lock|lck|pid|db|sqlite3?)|/LOCK|/lock))\b(?![.(])")(
        text
    )


def settings_file(text: str) -> str | None:
    return matching(rf"((?:/|\b)[\w./@-]*\w{_SETTINGS_SUFFIX})\b(?![.(/])")(text)


def host_name(text: str) -> str | None:
    return matching(
        r"(?:ENOTFOUND|EAI_AGAIN|UnknownHostException:|lookup|resolve(?: host(?:name)?)?:?"
        r"|host name|upstream|host=|://)\s?[\"']?(?!address\b|host\b|\w+://)"
        r"([\w-]+(?:\.[\w-]+)*)",
        r"[\"']([a-z][\w-]*(?:\.[\w-]+)*)[\"'], ?\d",
        _DOMAIN,
    )(text)


def place_in_code(text: str) -> str | None:
    return matching(r"File \"(/[^\"]+)\", line", r"(?:\bat |\(|^\s*)(/?[\w/.-]+\.\w+:\d+)")(text)


def anything(text: str) -> str | None:
    """Whatever a message names: a path, an address, an account, a setting or a quoted name."""
    named = matching(
        r"://(?:[^/@\s]*@)?([\w.-]+)",
        _DOMAIN,
        r"(?i)\b(?:user|account|role|group)[ =][\"'`]([\w.@-]+)",
        r"(?<![\w.-])(--[a-z][\w-]+|[A-Z][A-Z0-9]*_[A-Z0-9_]+\b|[a-z][a-z\d.]*_[a-z\d_.]*[a-z\d]\b)",
        r"(?<!\w)[\"'`‘]([\w.@:/-]{2,60})[\"'`’]",
    )
    complaint = re.split(r"[,.;:] (?:then |please )?(?:use|try|run) ", text, flags=re.IGNORECASE)[0]
    text = _PLACE_IN_CODE.sub(" ", complaint)
    return path(text) or address(text) or named(text)


def matching(*patterns: str) -> Finder:
    """A finder that tries the patterns in order, and returns the group that matched."""

    def find(text: str) -> str | None:
        for pattern in patterns:
            if match := re.search(pattern, text):
                return next(filter(None, match.groups()), None)
        return None

    return find


def nothing(_text: str) -> None:
    return None
