"""Masks passwords, tokens and keys before text leaves the host.

Every pattern takes linear time: each starts at a fixed word or at the start of a run, and gives
back nothing that it has consumed.
"""

import re
import shlex
from collections.abc import Sequence
from functools import cache
from pathlib import PurePath

from ops_common.regexes import run_of

MASK = "[masked]"

_NAME = (
    r"(?:pass(?:word|wd|phrase|code)|(?<![a-z])(?:pass|pwd|pw|auth|sig|otp)|secret|token"
    r"|credentials?|signature|sess(?:ion)?[_-]?id|(?:require|master)(?:pass|auth)"
    r"|(?:api|access|secret|private|account|signing|encryption|master|license|app|auth|client)"
    r"[_. -]?key(?:[_-]?(?:base|data))?|(?<=[?&])key|密码|口令|密钥)"
    r"(?:[_-]?(?:hash|confirmation|value|\d))?"
)
_IN_ESCAPED_QUOTES = run_of(r'[^\\\n]++|\\[^"\n]')
_IN_DOUBLE_QUOTES = run_of(r'[^"\\\n]++|\\.')
_IN_SINGLE_QUOTES = run_of(r"[^'\\\n]++|\\.")
_QUOTED = (
    rf"""\\"(?P<escaped>{_IN_ESCAPED_QUOTES}|)"""
    f"""|"(?P<double>{_IN_DOUBLE_QUOTES}|)"""
    f"""|'(?P<single>{_IN_SINGLE_QUOTES}|)"""
)
# A bare value ends at a blank or at the next field, but not at its own punctuation.
_UNQUOTED = run_of(r"""[^\s"'&,;]++|[&,;](?![\w.%-]{1,40}[=:]|[\s"']|$)|["'](?=\w)""")
_KEY_BODY = run_of("[^-]++|-(?!----END)")
_UP_TO_THE_LAST_AT = run_of(r'[^\s/@"]*+@(?=[^\s/@"]*+@)')
_VALUE = f"(?:[bu]?(?:{_QUOTED})|(?P<bare>{_UNQUOTED}))"
_ASSIGNS = r"""\\?["']?\]?[ \t]{0,8}(?:=>|:=|[=:：]|%3d)[ \t]{0,8}\[?(?!masked\])"""

# A rule runs only where one of its words occurs. Its last group is the secret.
_RULES = {
    ("private key",): (f"-----BEGIN [A-Z ]{{0,30}}PRIVATE KEY[A-Z ]{{0,10}}-----({_KEY_BODY})"),
    ("://",): rf"://[^\s:/@]{{0,200}}+:({_UP_TO_THE_LAST_AT}?[^\s/@\"]*+)(?=@)"
    r"|://[^\s:/@]{1,200}+:(?!\d++/)([^\s@\"]{1,200}+)(?=@)|://([\w-]{20,200}+)(?=@)",
    ("@tcp(",): r"(?<![\w-])[\w-]++:([^\s@]{1,200}+)(?=@tcp\()",
    ("authorization",): r"authorization"
    + _ASSIGNS
    + r"""\\?["']?(?>(?:bearer|basic|token|digest|negotiate|apikey|bot) |)"""
    r"""(?!(?:failed|denied|required|missing|invalid)\b)([^\s"'\\]++)""",
    ("bearer ", "basic "): r"\b(?:bearer|basic) (?=[\w.~+/-]{0,40}(?:[\d=]|(?-i:[a-z][A-Z])))"
    r"([\w.~+/=-]{6,}+)",
    ("cookie",): r"cookie" + _ASSIGNS + r"""\\?["']?(?=[\w.-]{1,60}=)([^\n"'\\]++)""",
    ("pass", "pw", "secret", "token", "key", "auth", "cred", "sig", "sess", "otp", "密", "口令"): (
        f"(?P<name>{_NAME})(?P<sign>{_ASSIGNS}){_VALUE}"
    ),
    ("--",): rf"(?<![\w-])--?+(?!no-|ask-)[\w-]{{0,40}}?{_NAME} (?!-){_VALUE}",
    ("password ", "identified ", "secret ", "token "): (
        r"(?:password|identified (?:with \w{1,40} )?by) '([^'\n]*+)"
        r"|\b(?:password|secret|token) (?:is |was )?(?=[a-z_!@#$%^&*-]{2,40}+\d)([^\s\"',;=:]{6,}+)"
    ),
    ("</",): rf"<\w{{0,40}}?{_NAME}>([^<\n]++)(?=</)",
    ("mysql", "mariadb", "sshpass", "redis-cli", "curl "): (
        r"\b(?:(?:mysql|mariadb)[\w-]{0,12} [^\n]{0,200}?(?<= )(?-i:-p)|sshpass -p ?"
        r"|redis-cli [^\n]{0,200}?(?<= )-a |curl [^\n]{0,200}?(?<= )(?:-u ?|--user )[^\s:]{0,60}:)"
        + _VALUE
    ),
    ("hooks",): r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]++)",
    (
        *(
            "eyj",
            "akia",
            "asia",
            "aiza",
            "xox",
            "xapp-",
            "sk-",
            "k_live",
            "k_test",
            "whsec_",
            "sg.",
        ),
        *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "npm_", "pypi-", "hf_"),
        *("hvs.", "ya29.", "$2", "$6$", "$y$", "$argon"),
    ): (
        r"(?-i:(?<![\w-])(eyJ[\w-]{8,}+\.[\w-]{4,}+\.[\w-]*+|(?:AKIA|ASIA)[A-Z0-9]{16}\b"
        r"|(?:AIza|xox[a-z]-|xapp-|sk-|[sr]k_(?:live|test)_|whsec_|SG\.|gh[pousr]_|github_pat_"
        r"|glpat-|npm_|pypi-|hf_|hvs\.|ya29\.)(?=[\w-]{0,40}[A-Z\d])[\w-]{16,}+(?:\.[\w-]{16,}+)?"
        r"|\$(?:2[aby]|6|y|argon2i?d?)\$[\w./$=,+]{20,}+))"
    ),
}
_RULE_FOR_WORD = [(word, rule) for words, rule in _RULES.items() for word in words]
# A line of a key whose header is in another record.
_KEY_LINE = (
    r"(?m)(?:^|(?<=[:f] ))(?=\S{0,63}[g-z])(?-i:(?=\S{0,63}[A-Z]))([a-z0-9+/]{64,76}={0,2})$"
)

_NO_SECRET = re.compile(r"(?i)(?:null|none|nil|<nil>|true|false|yes|no|undefined|\*+)[)}\].]*")
# After "token: " these explain a failure. "token=expired" may be anything, and is masked.
_DIAGNOSIS = re.compile(
    r"(?i)(?:[a-z]+(?:ed|ing)|invalid|not|cannot|can|could|unable|unknown|error|failure|empty|bad"
    r"|permission|connection|context|timeout|no|the|an?|is|too|open|read|dial|get|post|token|password"
    r"|signature|authentication|access|incorrect|wrong|mismatch|must|key|user|unauthorized)[.:]?"
)
_SECRET_OPTION = re.compile(rf"(?i)--?+(?!no-|ask-)[\w.-]{{0,40}}?{_NAME}")
_SECRET_SETTING = re.compile(rf"(?is)([\w.-]{{0,80}}?{_NAME}=).+")
_PASSWORD_FLAGS = {
    **dict.fromkeys(("sshpass", "mongo", "mongosh", "mongodump", "mongorestore"), "-p"),
    **dict.fromkeys(("ldapsearch", "ldapmodify", "ldapadd"), "-w"),
    **dict.fromkeys(("sqlcmd", "ipmitool", "mosquitto_pub", "mosquitto_sub"), "-P"),
    "redis-cli": "-a",
}


def mask(text: str) -> str:
    lowered = text.lower()
    rules = [rule for word, rule in _RULE_FOR_WORD if word in lowered]
    if len(text) >= 64 and ("\n" in text or " " not in text[-64:]):
        rules.append(_KEY_LINE)
    for rule in dict.fromkeys(rules):
        text = _compiled(rule).sub(_hide, text)
    return text


def mask_command(arguments: Sequence[str]) -> str:
    """A command line as one masked string."""
    shown: list[str] = []
    previous, flag = "", None
    for argument in arguments:
        follows_option = _SECRET_OPTION.fullmatch(previous) and not argument.startswith("-")
        if follows_option or previous == flag:
            shown.append(MASK)
        elif setting := _SECRET_SETTING.fullmatch(argument):
            shown.append(setting[1] + MASK)
        else:
            shown.append(shlex.quote(mask(argument)))
        flag = None if previous == flag else _PASSWORD_FLAGS.get(PurePath(argument).name, flag)
        previous = argument
    return mask(" ".join(shown))


@cache
def _compiled(rule: str) -> re.Pattern[str]:
    return re.compile(rule, re.IGNORECASE)


def _hide(found: re.Match[str]) -> str:
    start, end = found.span(found.lastindex or 0)
    secret = found.string[start:end]
    if found.lastgroup == "bare":
        secret = secret.rstrip(")]}>") or secret
        end = start + len(secret)
    if not secret or secret.startswith(MASK[:-1]) or _is_harmless(found, secret):
        return found[0]
    return found.string[found.start() : start] + MASK + found.string[end : found.end()]


def _is_harmless(found: re.Match[str], value: str) -> bool:
    if found.lastgroup != "bare" or "name" not in found.re.groupindex:
        return False
    name, sign = found["name"], found["sign"]
    before = found.string[found.start() - 1 : found.start()]
    return bool(
        _NO_SECRET.fullmatch(value)
        or (sign == ": " and _DIAGNOSIS.fullmatch(value))
        or (name == "PWD" and value.startswith("/"))  # sudo logs the working directory so.
        or (sign.startswith(":") and (before == "/" or (name == "auth" and before == ":")))
        or (sign == "= " and "=" in value)  # An empty field, followed by the next.
    )
