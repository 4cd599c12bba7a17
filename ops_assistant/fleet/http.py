from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.streamable_http import DEFAULT_MAX_SSE_EVENT_SIZE, streamable_http_client

from ops_common.errors import UserError

# Each call has a deadline of its own.
TIMEOUT = httpx2.Timeout(None, connect=5)


@asynccontextmanager
async def http_transport(
    url: str,
    if_refused: str,
    on_request: Sequence[Callable[..., Any]] = (),
    max_event_bytes: int = DEFAULT_MAX_SSE_EVENT_SIZE,
    **client_options: Any,
) -> AsyncIterator[Any]:
    async def explain_refusal(response: httpx2.Response) -> None:
        if response.status_code == httpx2.codes.UNAUTHORIZED:
            raise UserError(if_refused)

    async with (
        httpx2.AsyncClient(
            event_hooks={"request": list(on_request), "response": [explain_refusal]},
            timeout=TIMEOUT,
            # A proxy from the environment would see what goes to loopback in the clear.
            trust_env=url.startswith("https:"),
            **client_options,
        ) as client,
        streamable_http_client(url, http_client=client, max_sse_event_size=max_event_bytes) as ends,
    ):
        yield ends
