from typing import Annotated, Literal

from pydantic import Field

from ops_common.settings.base import Names, OneOrMany, Section, SettingsPath

Right = Literal["read", "restart", "approve", "query", "change"]


class Rule(Section):
    who: Names
    """Users, groups from `access.groups`, `group:NAME` for an OpenID group, or `*`."""
    allow: Annotated[tuple[Right, ...], OneOrMany]
    """The rights that the rule grants. `query` and `change` are for `other_servers`."""
    hosts: Names = ("*",)
    """Host names or globs."""
    services: Names = ("*",)
    """Names or globs of services, or of `other_servers`."""


class AccessRules(Section):
    groups: dict[str, Names] = Field(default_factory=dict)
    """Group names and their members."""
    people: dict[str, Names] = Field(default_factory=dict)
    """A person's other names, so that they cannot be their own second approver."""
    rules: tuple[Rule, ...] = ()
    """While no rule grants `read`, only the account that started the program may read."""

    @property
    def grants_read(self) -> bool:
        return any("read" in rule.allow for rule in self.rules)


class AccessSettings(AccessRules):
    file: SettingsPath | None = None
    """A file with more `groups`, `people` and `rules`, such as one that a whole fleet shares."""
