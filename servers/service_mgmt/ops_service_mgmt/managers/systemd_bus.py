"""Calls systemd over the system bus, which lets polkit authorise an account that is not root."""

import asyncio
from typing import Any, NamedTuple

import anyio
from dbus_fast import BusType, DBusError, Message, MessageType
from dbus_fast.aio import MessageBus
from dbus_fast.errors import AuthError, InvalidAddressError

from ops_common.errors import UserError

SYSTEMD = "org.freedesktop.systemd1"
ROOT = "/org/freedesktop/systemd1"
MANAGER = f"{SYSTEMD}.Manager"
PROPERTIES = "org.freedesktop.DBus.Properties"
CALL_SECONDS = 25
# The bus refuses a connection that has more than 128 calls open.
MAX_OPEN_CALLS = 64

Properties = dict[str, Any]


class Listed(NamedTuple):
    """A unit as systemd lists it."""

    name: str
    description: str
    load: str
    active: str
    sub: str
    following: str
    path: str
    job_id: int
    job_type: str
    job_path: str


class BusError(UserError):
    def __init__(self, name: str, text: str) -> None:
        super().__init__(f"systemd answered: {text}")
        self.kind = name.rpartition(".")[2]


class SystemdBus:
    def __init__(self) -> None:
        self._bus: MessageBus | None = None
        self._connecting = anyio.Lock(fast_acquire=True)
        self._open_calls = anyio.Semaphore(MAX_OPEN_CALLS, fast_acquire=True)

    async def call(self, method: str, signature: str = "", *arguments: object) -> Any:
        """Call a method of systemd's manager, and return its result."""
        return await self._send(ROOT, MANAGER, method, signature, *arguments)

    async def properties(self, path: str) -> Properties:
        """Those of all its interfaces."""
        variants = await self._send(path, PROPERTIES, "GetAll", "s", "")
        return {key: variant.value for key, variant in variants.items()}

    async def get(self, path: str, interface: str, key: str) -> Any:
        return (
            await self._send(path, PROPERTIES, "Get", "ss", f"{SYSTEMD}.{interface}", key)
        ).value

    async def run_job(self, method: str, unit: str) -> str:
        """Queue a job, wait for its end and return its result, such as `done` or `timeout`."""
        # A job can end before its path is known, so listen first and keep what arrives.
        ended: asyncio.Queue[tuple[str, str]] = asyncio.Queue()

        def note(message: Message) -> None:
            if message.member == "JobRemoved" and message.interface == MANAGER:
                ended.put_nowait((message.body[1], message.body[3]))

        bus = await self._connected()
        bus.add_message_handler(note)
        try:
            job = await self.call(method, "ss", unit, "replace")
            while bus.connected:
                with anyio.move_on_after(1):
                    path, result = await ended.get()
                    if path == job:
                        return result
            raise UserError("The connection to systemd broke while the job ran.")
        finally:
            bus.remove_message_handler(note)

    async def aclose(self) -> None:
        if self._bus and self._bus.connected:
            self._bus.disconnect()
            await self._bus.wait_for_disconnect()  # type: ignore[no-untyped-call]

    async def _send(
        self, path: str, interface: str, method: str, signature: str, *body: object
    ) -> Any:
        request = Message(SYSTEMD, path, interface, method, signature=signature, body=list(body))
        try:
            async with self._open_calls, asyncio.timeout(CALL_SECONDS):
                reply = await (await self._connected()).call(request)
        except (OSError, EOFError, AuthError, InvalidAddressError, DBusError) as error:
            raise UserError(
                f"Cannot reach systemd over D-Bus: {str(error) or 'no answer in time'}. Check that "
                "systemd and D-Bus run on this host, or set services.manager to supervisor."
            ) from error
        if reply.message_type is MessageType.ERROR:
            raise BusError(reply.error_name or "", reply.body[0] if reply.body else "")
        return reply.body[0] if reply.body else None

    async def _connected(self) -> MessageBus:
        if self._bus and self._bus.connected and not self._connecting.locked():
            return self._bus
        async with self._connecting:
            if self._bus is None or not self._bus.connected:
                self._bus = await MessageBus(bus_type=BusType.SYSTEM).connect()
                # systemd tells a job's owner of its end, with no call to Subscribe.
                rule = f"type='signal',sender='{SYSTEMD}',interface='{MANAGER}',member='JobRemoved'"
                daemon = "org.freedesktop.DBus"
                await self._bus.call(
                    Message(daemon, "/", daemon, "AddMatch", signature="s", body=[rule])
                )
            return self._bus
