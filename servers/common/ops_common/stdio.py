"""Serves a `Server` on standard input and output, with a limit on the size of a message."""

import os
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import BinaryIO, cast

import anyio
import anyio.to_thread
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp.types import INVALID_REQUEST, ErrorData, JSONRPCError
from pydantic_core import from_json

from ops_common.server import MAX_MESSAGE_BYTES, Server

EDGE_BYTES = 300

# SDKs write a request's id before its parameters or after them.
_ID = rb'"id"\s*:\s*(\d+|"[\w.:-]*")\s*'
_ID_FIRST, _ID_LAST = re.compile(rb"\A\s*\{[^{]*" + _ID), re.compile(_ID + rb"[^{}]*\}\s*\Z")


async def serve_stdio(server: Server) -> None:
    async def refuse(request_id: int | str | None) -> None:
        text = f"The message is larger than {MAX_MESSAGE_BYTES:,} bytes. Send shorter arguments."
        error = ErrorData(code=INVALID_REQUEST, message=text)
        await replies.send(SessionMessage(JSONRPCError(jsonrpc="2.0", id=request_id, error=error)))

    # The SDK only iterates over its input, and by itself reads a line of any length.
    lines = cast("anyio.AsyncFile[str]", _lines(_take_stdin(), refuse))
    async with stdio_server(lines) as (requests, replies):
        core = server._lowlevel_server
        await core.run(requests, replies, core.create_initialization_options())


def _take_stdin() -> BinaryIO:
    """So that no child process can read a request."""
    wire = os.fdopen(os.dup(0), "rb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    return wire


async def _lines(
    wire: BinaryIO, refuse: Callable[[int | str | None], Awaitable[None]]
) -> AsyncIterator[str]:
    with wire:
        while line := await anyio.to_thread.run_sync(wire.readline, MAX_MESSAGE_BYTES + 1):
            if len(line) <= MAX_MESSAGE_BYTES:
                yield line.decode(errors="replace")
                continue
            end = await anyio.to_thread.run_sync(_end_of_line, wire, line)
            found = _ID_FIRST.search(line[:EDGE_BYTES]) or _ID_LAST.search(end)
            await refuse(from_json(found[1].lstrip(b"0") or b"0") if found else None)


def _end_of_line(wire: BinaryIO, end: bytes) -> bytes:
    while not end.endswith(b"\n") and (more := wire.readline(MAX_MESSAGE_BYTES)):
        end = end[-EDGE_BYTES:] + more
    return end[-EDGE_BYTES:]
