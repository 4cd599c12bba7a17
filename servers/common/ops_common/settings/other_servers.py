import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, HttpUrl, SecretStr, model_validator

from ops_common.settings.base import Names, Section
from ops_common.urls import is_private_url


def _fit_for_tool_names(name: str) -> str:
    # No underscore, so that the start of a tool's name points to one server only.
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,23}", name):
        raise ValueError("name the server with up to 24 lower-case letters, digits and hyphens")
    return name


ServerName = Annotated[str, AfterValidator(_fit_for_tool_names)]


class OtherServer(Section):
    command: Names = ()
    """The program and its arguments, as a list. It runs in the settings file's folder."""
    env: dict[str, SecretStr] = Field(default_factory=dict)
    """The program's environment. `${NAME}` stands for a variable of the hub's."""
    url: HttpUrl | None = None
    """A Streamable HTTP address, in place of `command`."""
    headers: dict[str, SecretStr] = Field(default_factory=dict)
    """Sent to `url`. `${NAME}` stands for a variable of the hub's."""
    description: str = Field(default="", max_length=300)
    """What the server is good for. It tells the model when to look there."""
    read_only: Names = ()
    """Names or globs of the tools that change nothing. Every other call needs a confirmation."""

    @model_validator(mode="after")
    def _one_way_to_reach_it(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either command or url")
        if len(self.command) == 1 and " " in self.command[0]:
            raise ValueError("write command as a list, such as [uvx, mcp-grafana]")
        if (self.env and self.url) or (self.headers and self.command):
            raise ValueError("env goes with command, and headers with url")
        if self.headers and not is_private_url(str(self.url)):
            raise ValueError("headers need an https:// url, or one on loopback")
        return self
