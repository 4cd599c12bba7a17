"""Decides user x host x service against the access rules."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import structlog

from ops_common.errors import UserError
from ops_common.identity import Caller, os_account
from ops_common.settings import Settings, load_settings
from ops_common.settings.access import AccessRules, Right, Rule
from ops_common.settings.reading import read_yaml
from ops_common.units import short_name

log = structlog.get_logger()


class AccessDeniedError(UserError):
    pass


@dataclass(frozen=True)
class Request:
    caller: Caller
    right: Right
    host: str
    service: str | None = None
    """A canonical name. None asks for the right on at least one service."""
    must_be_named: bool = False
    """Whether a rule has to name the service, so that no wildcard reaches it."""


class Access:
    """The rules in force. They follow their files; a broken file leaves the old rules in place."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._rules_file = settings.access.file
        """As the settings on disk name it, even while it is broken."""
        self._seen = self._fingerprint()
        self._rules = _gather_rules(settings)
        self.problem: str | None = None
        """Why the rules on disk are not the ones in force."""

    def granting_rule(self, request: Request) -> Rule | None:
        access = self.current()
        return next((rule for rule in access.rules if _grants(rule, request, access)), None)

    def allows(self, request: Request) -> bool:
        return self.granting_rule(request) is not None

    def hosts_allowing(self, caller: Caller, right: Right, hosts: Iterable[str]) -> set[str]:
        """Those of `hosts` where `caller` has `right`, for one look at the files."""
        access = self.current()
        return {
            host
            for host in hosts
            if any(_grants(rule, Request(caller, right, host), access) for rule in access.rules)
        }

    def readable(self, caller: Caller, host: str, services: Iterable[str]) -> list[str]:
        """Those of `services` that `caller` may read, for one look at the files."""
        access = self.current()
        rules = [
            rule for rule in access.rules if _grants(rule, Request(caller, "read", host), access)
        ]
        patterns = {pattern for rule in rules for pattern in rule.services}
        requests = (Request(caller, "read", host, service) for service in services)
        return [
            str(request.service)
            for request in requests
            if any(_covers(pattern, request) for pattern in patterns)
        ]

    def require(self, request: Request) -> None:
        if not self.allows(request):
            raise AccessDeniedError(self.refusal(request))

    def refusal(self, request: Request) -> str:
        user, right, host = request.caller.user, request.right, request.host
        rule = Rule(who=(user,), allow=(right,), hosts=(host,))
        target = host
        if request.service is not None:
            rule = rule.model_copy(update={"services": (short_name(request.service),)})
            target = f"{short_name(request.service)} on {host}"
        place = self._settings.access.file or self._settings.path or "a settings file (--config)"
        stale = "\nThe rules on disk are broken, so older ones apply." if self.problem else ""
        return (
            f"{user} may not {right} {target}. To allow it, add this under access.rules in {place}:"
            f"\n  - {written(rule)}{stale}"
        )

    def origin(self, rule: Rule) -> str:
        """Where a rule in force is written."""
        index, own = self._rules.rules.index(rule), len(self._settings.access.rules)
        if rule is _owner_reads():
            return "the default while no rule grants read"
        if index < own:
            return f"rule {index + 1} in {self._settings.path}"
        return f"rule {index - own + 1} in {self._settings.access.file}"

    def current(self) -> AccessRules:
        if (fingerprint := self._fingerprint()) != self._seen:
            self._seen = fingerprint
            self._reload()
        return self._rules

    def settings(self) -> Settings:
        """The settings that the rules in force came with."""
        self.current()
        return self._settings

    def _reload(self) -> None:
        try:
            settings = load_settings(self._settings.path) if self._settings.path else self._settings
            self._rules_file = settings.access.file
            self._settings, self._rules = settings, _gather_rules(settings)
        except UserError as error:
            self.problem = str(error)
            log.error("access rules are broken; keeping the old ones", problem=self.problem)
        else:
            self.problem = None
            log.info("access rules reloaded")

    def _fingerprint(self) -> list[bytes | None]:
        # The content, not the time stamp: two quick saves can share one.
        return [_content(path) for path in (self._settings.path, self._rules_file) if path]


def written(rule: Rule) -> str:
    """A rule as one line of YAML."""
    stated = rule.model_dump(exclude_unset=True)
    entries = (f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in stated.items())
    return f"{{{', '.join(entries)}}}"


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


@cache
def _owner_reads() -> Rule:
    return Rule(who=(os_account(),), allow=("read",))


def written_rules(settings: Settings) -> AccessRules:
    """What the two files say, without the default rule."""
    own = settings.access
    shared = read_yaml(own.file, AccessRules) if own.file else AccessRules()
    return AccessRules(
        groups=_joined(own.groups, shared.groups),
        people=_joined(own.people, shared.people),
        rules=own.rules + shared.rules,
    )


def _gather_rules(settings: Settings) -> AccessRules:
    access = written_rules(settings)
    if access.grants_read:
        return access
    return access.model_copy(update={"rules": (*access.rules, _owner_reads())})


def _joined(
    own: dict[str, tuple[str, ...]], shared: dict[str, tuple[str, ...]]
) -> dict[str, tuple[str, ...]]:
    return {name: own.get(name, ()) + shared.get(name, ()) for name in own | shared}


def _grants(rule: Rule, request: Request, access: AccessRules) -> bool:
    return (
        request.right in rule.allow
        and (request.right == "read" or not request.caller.only_reads)
        and any(_includes(who, request.caller, access) for who in rule.who)
        and any(fnmatchcase(request.host, pattern) for pattern in rule.hosts)
        and any(_covers(pattern, request) for pattern in rule.services)
    )


def _includes(who: str, caller: Caller, access: AccessRules) -> bool:
    # A group's name means its members only: an account that takes the same name gains nothing.
    for member in access.groups.get(who, (who,)):
        if member.startswith("group:"):
            if member.removeprefix("group:") in caller.groups:
                return True
        elif member in ("*", caller.user):
            return True
    return False


def _covers(pattern: str, request: Request) -> bool:
    if request.service is None:
        return True
    name, pattern = short_name(request.service), short_name(pattern)
    return name == pattern or (not request.must_be_named and fnmatchcase(name, pattern))
