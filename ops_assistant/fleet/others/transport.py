"""Reaches another vendor's server with only the secrets that its settings give it."""

import os
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import httpx2
from mcp import StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from pydantic import SecretStr

from ops_assistant.fleet.connection import Target
from ops_assistant.fleet.listed import TIMEOUT
from ops_common.errors import UserError
from ops_common.settings.other_servers import OtherServer

MAX_EVENT_BYTES = 16_000_000


def target(server: OtherServer, folder: Path | None) -> Target:
    if server.url:
        return _http(str(server.url), _expanded(server.headers))
    program, *arguments = server.command
    return StdioServerParameters(
        command=program, args=arguments, env=_expanded(server.env), cwd=folder
    )


@asynccontextmanager
async def _http(url: str, headers: dict[str, str]) -> AsyncIterator[Any]:
    async def explain_refusal(response: httpx2.Response) -> None:
        if response.status_code == httpx2.codes.UNAUTHORIZED:
            raise UserError("it refused the credentials. Check its headers in the settings.")

    async with (
        httpx2.AsyncClient(
            headers=headers,
            event_hooks={"response": [explain_refusal]},
            timeout=TIMEOUT,
            trust_env=url.startswith("https:"),  # A proxy must not see the headers.
        ) as client,
        streamable_http_client(url, http_client=client, max_sse_event_size=MAX_EVENT_BYTES) as ends,
    ):
        yield ends


def _expanded(values: Mapping[str, SecretStr]) -> dict[str, str]:
    def variable(found: re.Match[str]) -> str:
        if found[1] not in os.environ:
            raise UserError(f"its settings use {found[0]}. Set that in the hub's environment.")
        return os.environ[found[1]].strip()

    return {
        name: re.sub(r"\$\{(\w+)\}", variable, value.get_secret_value())
        for name, value in values.items()
    }
