"""Keeps a server connected to the hub that its host joined."""

import asyncio
import random
import ssl
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from urllib.parse import urlencode

import structlog
from mcp.server.runner import serve_dual_era_loop
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException

from ops_common.background import in_background
from ops_common.errors import UserError
from ops_common.identity import Caller, SigningKey
from ops_common.link.channels import MAX_FRAME_BYTES, OPEN, PATH, Channels
from ops_common.link.membership import KEY_FILE, Membership, read_membership
from ops_common.server import Server

FIRST_RETRY_SECONDS = 1
LONGEST_RETRY_SECONDS = 30
PING_SECONDS = 10

log = structlog.get_logger()


def trust_in(membership: Membership) -> ssl.SSLContext:
    return ssl.create_default_context(cadata=membership.certificates)


class Dialer:
    def __init__(self, server: Server, tool_sets: Sequence[str]) -> None:
        state_dir = server.config.state_dir
        if (membership := read_membership(state_dir)) is None:
            raise UserError(f"{state_dir} holds no membership. Run ops-assistant join first.")
        try:
            self._key = SigningKey((state_dir / KEY_FILE).read_bytes())
        except OSError as error:
            raise UserError(
                f"Cannot read {error.filename}: {error.strerror}. Join again."
            ) from None
        self._server = server
        self._membership = membership
        query = urlencode({"host": membership.name, "servers": "+".join(sorted(set(tool_sets)))})
        self._url = f"ws{membership.hub_url.removeprefix('http')}{PATH}?{query}"
        self._trust = trust_in(membership) if self._url.startswith("wss:") else None
        self._sessions: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with in_background(self._keep_dialing()):
            yield
        await asyncio.gather(*self._sessions)

    async def _keep_dialing(self) -> None:
        longest_wait: float = FIRST_RETRY_SECONDS
        while True:
            started = time.monotonic()
            try:
                async with self._connect() as socket:
                    log.info("connected to the hub", url=self._membership.hub_url)
                    await self._serve(socket)
            except (OSError, WebSocketException) as error:
                log.warning("no connection to the hub", problem=_explain(error))
            if time.monotonic() - started > LONGEST_RETRY_SECONDS:
                longest_wait = FIRST_RETRY_SECONDS
            # Random, so that a fleet does not come back to a restarted hub all at once.
            await asyncio.sleep(random.uniform(0, longest_wait))
            longest_wait = min(2 * longest_wait, LONGEST_RETRY_SECONDS)

    def _connect(self) -> connect:
        # Made out to the pinned hub alone, and good for a minute: no other hub can reuse it.
        proof = self._key.vouch_for(Caller(self._membership.name, "host"), self._membership.hub_key)
        return connect(
            self._url,
            ssl=self._trust,
            proxy=True if self._trust else None,
            additional_headers={"Authorization": f"Bearer {proof}"},
            compression=None,
            max_size=MAX_FRAME_BYTES,
            ping_interval=PING_SECONDS,
            ping_timeout=PING_SECONDS,
            close_timeout=1,
        )

    async def _serve(self, socket: ClientConnection) -> None:
        outbox: asyncio.Queue[str] = asyncio.Queue()
        channels = Channels(outbox.put_nowait)

        async def send() -> None:
            while True:
                await socket.send(await outbox.get())

        sender = asyncio.create_task(send())
        try:
            while True:
                frame = await socket.recv(decode=True)
                channel, _, payload = frame.partition(" ")
                if not channels.receive(frame) and payload == OPEN:
                    # Not awaited when the link drops: a restart under way outlives its session.
                    session = asyncio.create_task(self._run_session(channels, channel))
                    self._sessions.add(session)
                    session.add_done_callback(self._sessions.discard)
                    await asyncio.sleep(0)  # The channel opens before its next frame is read.
        finally:
            channels.close_all()
            sender.cancel()
            await asyncio.gather(sender, return_exceptions=True)

    async def _run_session(self, channels: Channels, channel: str) -> None:
        async with channels.open(channel) as streams:
            await serve_dual_era_loop(self._server._lowlevel_server, *streams, lifespan_state=None)


def _explain(error: Exception) -> str:
    if isinstance(error, InvalidStatus) and error.response.status_code == 403:
        return "the hub refused this host. Check the clock; if it was removed, join again."
    return str(error) or type(error).__name__
