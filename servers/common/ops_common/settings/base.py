"""Building blocks of the settings sections."""

import shlex
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo

from ops_common.urls import is_private_url


class Section(BaseModel):
    """Part of the settings file. A field's docstring is its entry in the settings reference."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


def _beside_settings_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder") or Path.cwd()
    return folder / path.expanduser()


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _as_words(command: object) -> object:
    return shlex.split(command) if isinstance(command, str) else command


def _safe_for_secrets(url: str) -> str:
    if not is_private_url(url):
        raise ValueError("use an https:// address. Plain http:// is for loopback only")
    return url


# An IDE starts a server in any folder, so a relative path must not depend on the current one.
SettingsPath = Annotated[Path, AfterValidator(_beside_settings_file)]
OneOrMany = BeforeValidator(_as_list)
Names = Annotated[tuple[str, ...], OneOrMany]
Words = Annotated[tuple[str, ...], BeforeValidator(_as_words)]
PrivateUrl = Annotated[str, AfterValidator(_safe_for_secrets)]
"""An address to which tokens may travel: HTTPS, or plain HTTP on loopback."""
