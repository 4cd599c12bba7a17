"""Building blocks of the settings sections."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo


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


# An IDE starts a server in any folder, so a relative path must not depend on the current one.
SettingsPath = Annotated[Path, AfterValidator(_beside_settings_file)]
OneOrMany = BeforeValidator(_as_list)
Names = Annotated[tuple[str, ...], OneOrMany]
