"""The host's side of joining."""

import os
import ssl
from pathlib import Path
from tempfile import NamedTemporaryFile

import httpx2

from ops_assistant.files import replace_file
from ops_assistant.joining.invitation import JOIN_PATH, Invitation
from ops_common.errors import UserError
from ops_common.identity import SigningKey
from ops_common.link.dialing import trust_in
from ops_common.link.membership import FILE, KEY_FILE, Membership
from ops_common.text import one_line
from ops_common.urls import is_private_url


def enrol(hub_url: str, token: str, certificates: str | None, state_dir: Path) -> Membership:
    if not is_private_url(hub_url):
        raise UserError("The hub's address must start with https://, unless it is this machine.")
    invitation = Invitation.parse(token)
    membership = Membership(
        name=invitation.name,
        hub_url=hub_url.rstrip("/"),
        hub_key=invitation.hub_key,
        certificates=certificates,
    )
    seed = os.urandom(32)
    try:
        state_dir.mkdir(parents=True, exist_ok=True)
        # Written first, so that a folder that cannot be written does not cost the token.
        with NamedTemporaryFile(dir=state_dir) as draft:
            draft.write(seed)
            draft.flush()
            _present(invitation, SigningKey(seed), membership)
            (state_dir / KEY_FILE).unlink(missing_ok=True)
            os.link(draft.name, state_dir / KEY_FILE)
        replace_file(state_dir / FILE, membership.model_dump_json(indent=2).encode(), 0o644)
    except ssl.SSLError:
        raise UserError("--ca-file holds no PEM certificate. Check the file.") from None
    except OSError as error:
        raise UserError(
            f"Cannot write to {state_dir}: {error.strerror}. Check state_dir."
        ) from None
    return membership


def _present(invitation: Invitation, key: SigningKey, membership: Membership) -> None:
    try:
        response = httpx2.post(
            membership.hub_url + JOIN_PATH,
            json={"token": str(invitation), "public_key": key.public},
            verify=trust_in(membership),
            trust_env=membership.hub_url.startswith("https:"),
        )
    except httpx2.HTTPError as error:
        raise UserError(
            f"Cannot reach {membership.hub_url}: {error}. Check the address. "
            "If a private authority signed its certificate, give --ca-file."
        ) from None
    if not response.is_success:
        raise UserError(f"The hub answered {response.status_code}: {one_line(response.text[:300])}")
