from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from ops_common.settings.base import OneOrMany, Section, SettingsPath


class LogSource(Section):
    paths: Annotated[tuple[SettingsPath, ...], OneOrMany, Field(min_length=1)]
    """Files, folders or globs. Their rotated siblings are included."""
    timezone: ZoneInfo | None = None
    """The zone of times that state no offset, such as `Europe/Berlin`. Default: this host's."""
    encoding: str = "utf-8"
    """The files' encoding, such as `gbk` or `utf-16`."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "text".encode(encoding)
        except LookupError:
            raise ValueError("unknown encoding; use a name such as utf-8, latin-1 or gbk") from None
        return encoding


class LogSettings(Section):
    journal: bool = True
    """Whether to read the systemd journal."""
    sources: dict[str, LogSource] | None = None
    """Log files by name, which is the tools' `service`. Default: well-known ones in /var/log."""
    time_budget_seconds: float = Field(default=20, gt=0, le=50)
    """How long a search may run before it answers with what it has."""
