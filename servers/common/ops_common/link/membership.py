"""What a host keeps from joining: its name, where its hub is, the hub's key and its own."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from ops_common.errors import UserError

# Beside the parts' folders, since all three servers read them.
FILE, KEY_FILE = "membership.json", "membership.key"


class Membership(BaseModel, frozen=True, defer_build=True):
    name: str
    hub_url: str
    hub_key: str
    certificates: str | None = None
    """The PEM certificates to trust at `hub_url`, in place of the system's."""


def read_membership(state_dir: Path) -> Membership | None:
    try:
        return Membership.model_validate_json((state_dir / FILE).read_bytes())
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None
    except OSError as error:
        raise UserError(f"Cannot read {state_dir}: {error.strerror}. Check state_dir.") from None
    except ValidationError:
        raise UserError(f"{state_dir / FILE} is damaged. Delete it and join again.") from None
