from typing import Annotated, Self

from pydantic import Field, model_validator

from ops_common.settings.base import OneOrMany, PrivateUrl, Section, SettingsPath, Words


class ListedHost(Section):
    url: Annotated[tuple[PrivateUrl, ...], OneOrMany] = ()
    """The host's Streamable HTTP address, or one for each of its servers."""
    ca_file: SettingsPath | None = None
    """The certificates to trust at `url`. Default: the system's."""
    command: Words = ()
    """A command, such as `ssh`, that runs the host's servers on stdio. No shell runs it."""
    labels: dict[str, str] = Field(default_factory=dict)
    """Such as `{role: web}`, for choosing hosts with `role=web`."""

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("give either url or command")
        return self


class FleetSettings(Section):
    hosts: dict[str, ListedHost] = Field(default_factory=dict)
    """Servers that the hub does not start, by their `host_name`. If the hub's own machine is not
    listed, the hub starts its three servers."""
    labels: dict[str, str] = Field(default_factory=dict)
    """The labels of the hub's own machine."""
    wait_seconds: float = Field(default=10, gt=0)
    """How long a question to several hosts waits for the slow ones after the latest answer."""
