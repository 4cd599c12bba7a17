"""The settings file. The hub and the servers read the same one."""

import os
import socket
from pathlib import Path
from typing import Literal

from pydantic import Field, PrivateAttr, SecretStr

from ops_common.errors import UserError
from ops_common.link.membership import read_membership
from ops_common.settings.access import AccessSettings
from ops_common.settings.agent import AgentSettings
from ops_common.settings.alerts import AlertSettings
from ops_common.settings.auth import AuthSettings
from ops_common.settings.base import Section, SettingsPath
from ops_common.settings.chat import MattermostSettings, SlackSettings, WebhookSettings
from ops_common.settings.fleet import FleetSettings
from ops_common.settings.logs import LogSettings
from ops_common.settings.model import ModelSettings
from ops_common.settings.other_servers import OtherServer, ServerName
from ops_common.settings.reading import read_yaml
from ops_common.settings.services import ServiceSettings
from ops_common.settings.telemetry import TelemetrySettings
from ops_common.settings.web import WebSettings

# Each keeps its state apart, since each may run under an account of its own.
Part = Literal["hub", "status", "logs", "service", "demo"]

USUAL_PLACES = ("~/.config/ops-assistant/config.yaml", "/etc/ops-assistant/config.yaml")


def _default_state_dir() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser() / "ops-assistant"


class Settings(Section):
    host_name: str = Field(default_factory=socket.gethostname)
    """This host's name in access rules and answers. Default: the kernel's. `join` replaces it."""
    state_dir: SettingsPath = Field(default_factory=_default_state_dir)
    """Where keys and databases live. Default: `~/.local/state/ops-assistant`."""
    database_url: SecretStr | None = None
    """The hub's database. Default: SQLite in `state_dir`."""
    keep_conversations_days: float | None = Field(default=None, gt=0)
    """Delete a conversation this long after its last message. Default: never."""
    access: AccessSettings = Field(default_factory=AccessSettings)
    agent: AgentSettings = Field(default_factory=AgentSettings)
    alerts: AlertSettings = Field(default_factory=AlertSettings)
    auth: AuthSettings = Field(default_factory=AuthSettings)
    fleet: FleetSettings = Field(default_factory=FleetSettings)
    logs: LogSettings = Field(default_factory=LogSettings)
    mattermost: MattermostSettings | None = None
    model: ModelSettings = Field(default_factory=ModelSettings)
    other_servers: dict[ServerName, OtherServer] = Field(default_factory=dict)
    """MCP servers from other vendors, by a name of lower-case letters, digits and hyphens."""
    services: ServiceSettings = Field(default_factory=ServiceSettings)
    slack: SlackSettings | None = None
    telemetry: TelemetrySettings = Field(default_factory=TelemetrySettings)
    web: WebSettings = Field(default_factory=WebSettings)
    webhook: WebhookSettings = Field(default_factory=WebhookSettings)

    _path: Path | None = PrivateAttr(default=None)

    @property
    def path(self) -> Path | None:
        """The file that these settings came from."""
        return self._path

    def state_file(self, name: str, part: Part = "hub") -> Path:
        """The path of `name` in the part's state folder, which is made, private, on first use."""
        folder = self.state_dir / part
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(
                f"Cannot create the state folder {folder}: {error.strerror}. "
                "Set state_dir to a folder that this account may write."
            ) from error
        return folder / name


def load_settings(path: Path | None = None) -> Settings:
    """Read `path`, else the first file in the usual places, else use the defaults."""
    usual = (Path(place).expanduser() for place in USUAL_PLACES)
    path = path or next(filter(os.path.exists, usual), None)
    if path is None:
        return as_joined(Settings())
    settings = read_yaml(path.absolute(), Settings)
    settings._path = path.absolute()
    return as_joined(settings)


def as_joined(settings: Settings) -> Settings:
    """A host that joined a hub goes by the name that it was given there, and trusts that hub."""
    if (membership := read_membership(settings.state_dir)) is None:
        return settings
    auth = settings.auth.model_copy(update={"hub_key": membership.hub_key})
    return settings.model_copy(update={"host_name": membership.name, "auth": auth})
