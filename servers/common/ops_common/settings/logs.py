from typing import Annotated

from pydantic import Field

from ops_common.settings.base import OneOrMany, Section, SettingsPath


class LogSource(Section):
    paths: Annotated[tuple[SettingsPath, ...], OneOrMany]
    """Files or globs."""


class LogSettings(Section):
    journal: bool = True
    """Whether to read the systemd journal."""
    sources: dict[str, LogSource] = Field(default_factory=dict)
    """Log files by name. The name is the tools' `service` argument."""
