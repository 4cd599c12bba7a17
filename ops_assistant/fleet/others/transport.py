"""Reaches another vendor's server with only the secrets that its settings give it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from mcp import StdioServerParameters
from pydantic import SecretStr

from ops_assistant.fleet.connection import Target
from ops_assistant.fleet.http import http_transport
from ops_common.errors import UserError
from ops_common.settings.other_servers import OtherServer

MAX_EVENT_BYTES = 16_000_000
IF_REFUSED = "it refused the credentials. Check its headers in the settings."


def target(server: OtherServer, folder: Path | None) -> Target:
    if server.url:
        return http_transport(
            str(server.url),
            IF_REFUSED,
            max_event_bytes=MAX_EVENT_BYTES,
            headers=_expanded(server.headers),
        )
    program, *arguments = server.command
    return StdioServerParameters(
        command=program, args=arguments, env=_expanded(server.env), cwd=folder
    )


def _expanded(values: Mapping[str, SecretStr]) -> dict[str, str]:
    def variable(found: re.Match[str]) -> str:
        if found[1] not in os.environ:
            raise UserError(f"its settings use {found[0]}. Set that in the hub's environment.")
        return os.environ[found[1]].strip()

    return {
        name: re.sub(r"\$\{(\w+)\}", variable, value.get_secret_value())
        for name, value in values.items()
    }
