from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr

from ops_common.settings.base import Section, Words
from ops_common.settings.freeze import FreezeWindow
from ops_common.units import short_name


def _probe_address(url: str) -> str:
    parts = urlsplit(url)
    has_port = parts.port or parts.scheme in ("http", "https")
    if not (parts.scheme in ("http", "https", "tcp", "tls") and parts.hostname and has_port):
        raise ValueError("use http://HOST/PATH, https://..., tcp://HOST:PORT or tls://HOST:PORT")
    return url


def _supervisor_address(url: str) -> str:
    if not url.startswith(("unix:///", "http://")):
        raise ValueError("use unix:///PATH or http://HOST:PORT")
    return url


class Cooldown(Section):
    after_restarts: int = Field(default=5, ge=1)
    """How many restarts of one service the period may hold. The next one has to wait."""
    within_seconds: float = Field(default=300, ge=0, le=2_592_000)
    """The length of that period. 0 turns the cooldown off."""


class Guards(Section):
    """What `services` sets for every service, and an entry of `units` for some."""

    approval: Literal["client", "outside"] = "client"
    """`outside` takes no answer from an MCP client, for clients that answer by themselves."""
    second_approver: bool = False
    """Whether another person, who has the `approve` right, must agree."""
    cooldown: Cooldown = Field(default_factory=Cooldown)
    freeze: tuple[FreezeWindow, ...] = ()
    """Times at which nothing restarts. A unit's windows add to the general ones."""
    watch_seconds: float = Field(default=3, ge=0, le=600)
    """How long a service must stay up after a restart to count as healthy."""
    ready_seconds: float = Field(default=20, ge=0, le=3600)
    """How long `health_url` may take to pass after a restart."""
    probe_seconds: float = Field(default=1.5, gt=0, le=60)
    """How long `health_url` may take to answer."""


class UnitSettings(Guards):
    health_url: Annotated[str, AfterValidator(_probe_address)] | None = None
    """An `http`, `https`, `tcp` or `tls` address that answers while the service is healthy."""
    check_command: Words = ()
    """A command, such as `[nginx, -t]`, that must succeed before a restart. No shell runs it."""


class ServiceSettings(Guards):
    manager: Literal["systemd", "supervisor"] = "systemd"
    """What runs this host's services."""
    use_sudo: bool = False
    """Whether to restart systemd units through sudo, for hosts whose polkit is too old."""
    supervisor_url: Annotated[str, AfterValidator(_supervisor_address)] = (
        "unix:///var/run/supervisor.sock"
    )
    """Where supervisord listens: `unix:///PATH` or `http://HOST:PORT`."""
    supervisor_login: SecretStr | None = None
    """`USER:PASSWORD`, if supervisord asks for them."""
    confirm_seconds: float = Field(default=300, gt=0, le=600)
    """How long a question in a client stays open."""
    approval_seconds: float = Field(default=300, gt=0, le=86_400)
    """How long a request waits for approval from outside the client."""
    units: dict[str, UnitSettings] = Field(default_factory=dict)
    """Details by service name or glob. `db` also covers instances such as `db@main`."""

    def for_unit(self, names: Iterable[str]) -> UnitSettings:
        """The settings of the service that has these names. The closest entry has the last word."""
        merged: dict[str, Any] = {key: getattr(self, key) for key in Guards.model_fields}
        for entry in self.entries_for(names):
            stated = {field: getattr(entry, field) for field in entry.model_fields_set}
            merged |= stated | {"freeze": merged["freeze"] + entry.freeze}
        return UnitSettings.model_construct(**merged)

    def entries_for(self, names: Iterable[str]) -> Iterator[UnitSettings]:
        own = {short_name(name) for name in names}
        templates = {name.partition("@")[0] for name in own}

        def closeness(key: str) -> tuple[bool, bool, bool]:
            """From afar: `d*`, `db`, `db@m*`, `db@main`."""
            template, at, _ = short_name(key).partition("@")
            is_of_template = template in templates
            return short_name(key) in own, is_of_template and bool(at), is_of_template

        for key in sorted(self.units, key=closeness):
            pattern = short_name(key)
            if pattern in templates or any(fnmatchcase(name, pattern) for name in own):
                yield self.units[key]
