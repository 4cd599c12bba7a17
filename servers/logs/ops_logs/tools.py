"""The logs server's tools."""

import asyncio
import threading
import time
from collections.abc import Callable
from typing import Annotated, Any

import anyio
from mcp.server.mcpserver import Context
from pydantic import Field

from ops_common.results import R
from ops_common.server import Server
from ops_logs.arguments import read_level, read_window
from ops_logs.context import surroundings
from ops_logs.grouping import group
from ops_logs.keywords import Keyword
from ops_logs.levels import Level
from ops_logs.listing import list_sources
from ops_logs.needles import level_needle
from ops_logs.presenting import Ref
from ops_logs.results import Groups, Matches, Sources, Surroundings
from ops_logs.scan import Scan
from ops_logs.search import search
from ops_logs.selection import Selection
from ops_logs.stamps import STAMPS

_PROGRESS_SECONDS = 0.25

Call = Context[None, Any]
Service = Annotated[
    str, Field(max_length=256, description="A source, a systemd unit or `kernel`. Default: all.")
]
When = Annotated[str, Field(max_length=64, description="ISO time, or 15m, 2h, 7d ago.")]
Least = Annotated[
    str, Field(max_length=16, description="At least: debug, info, warning, error or critical.")
]
Cursor = Annotated[str, Field(max_length=100, description="A result's next_cursor.")]


def register(server: Server) -> None:
    seconds = server.config.logs.time_budget_seconds
    threading.Thread(target=_warm_up, daemon=True).start()

    @server.read_tool
    async def search_log_by_keyword(
        call: Call,
        keyword: Annotated[str, Field(min_length=1, max_length=1000)],
        lines: Annotated[int, Field(ge=1, le=1000)] = 50,
        service: Service = "",
        since: When = "",
        until: When = "",
        level: Least = "",
        regex: bool = False,
        cursor: Cursor = "",
    ) -> Matches:
        """Find log records, with their stack traces, that hold a word, phrase or id: newest first,
        ignoring case, literal unless `regex` (RE2). To learn what is wrong, use get_recent_errors.
        """
        scan = Scan(seconds, *read_window(since, until), read_level(level))
        return await _answer(
            server,
            service,
            scan,
            lambda logs: search(logs, Keyword(keyword, regex=regex), lines, cursor),
            call,
        )

    @server.read_tool
    async def get_recent_errors(
        call: Call,
        minutes: Annotated[int, Field(ge=1, le=5_256_000)] = 30,
        service: Service = "",
        cursor: Cursor = "",
    ) -> Groups:
        """Start here when something fails: recent errors grouped by pattern, each with its count,
        a sample trace and whether it is new. Read `coverage` before saying that there are none.
        """
        scan = Scan(seconds, since=time.time() - minutes * 60, least=Level.ERROR)
        return await _answer(server, service, scan, lambda logs: group(logs, cursor), call)

    @server.read_tool
    async def get_log_patterns(
        call: Call,
        service: Service = "",
        since: When = "",
        until: When = "",
        level: Least = "",
        cursor: Cursor = "",
    ) -> Groups:
        """Group log records of any level and period by pattern. Use it for warnings, a past
        incident, or to see what floods a log. Not for finding a given text.
        """
        scan = Scan(seconds, *read_window(since, until), read_level(level))
        return await _answer(server, service, scan, lambda logs: group(logs, cursor), call)

    @server.read_tool
    async def get_log_context(
        call: Call,
        ref: Annotated[str, Field(max_length=400)],
        lines: Annotated[int, Field(ge=0, le=100)] = 10,
    ) -> Surroundings:
        """Show a record in full with `lines` records on each side, given the `ref` of a match or
        a group. Use it to see what led up to an error.
        """
        place = Ref.parse(ref)
        return await _answer(
            server, place.source, Scan(seconds), lambda logs: surroundings(logs, place, lines), call
        )

    @server.read_tool
    async def list_log_sources() -> Sources:
        """List the names that the log tools take as `service`, and what cannot be read."""
        return await _answer(server, "", Scan(seconds), list_sources)

    @server.resource("ops://logs/sources", mime_type="application/json")
    async def log_sources() -> str:
        """The logs that you may search on this host."""
        return (await list_log_sources()).model_dump_json()


def _warm_up() -> None:
    """Compiles patterns while the client connects, so that its first question need not wait."""
    level_needle(Level.ERROR)
    for stamp in STAMPS[:4]:
        stamp.pattern.match(b"")


async def _answer(
    server: Server,
    service: str,
    scan: Scan,
    question: Callable[[Selection], R],
    call: Call | None = None,
) -> R:
    """Runs `question` off the event loop, reporting progress, until done or cancelled."""

    def ask() -> R:
        with Selection(server, service, scan) as logs:
            return question(logs)

    work = asyncio.ensure_future(anyio.to_thread.run_sync(ask, abandon_on_cancel=True))
    try:
        while not (await asyncio.wait([work], timeout=_PROGRESS_SECONDS))[0]:
            if call:
                megabytes = scan.bytes_read / 1e6
                await call.report_progress(
                    time.monotonic() - scan.started, None, f"Read {megabytes:,.0f} MB of logs"
                )
        return work.result()
    finally:
        scan.cancelled = True
        work.cancel()
