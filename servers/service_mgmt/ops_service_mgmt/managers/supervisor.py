"""supervisord as a service manager."""

import json
import shlex
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime
from http.client import HTTPException
from typing import Any
from xmlrpc.client import Error as RpcError
from xmlrpc.client import Fault, ProtocolError

import anyio
import anyio.to_thread

from ops_common.errors import UserError
from ops_common.identity import account_name
from ops_common.redaction import mask, mask_command
from ops_common.settings.services import ServiceSettings
from ops_service_mgmt.managers import supervisor_rpc
from ops_service_mgmt.managers.base import (
    Action,
    ActionFailedError,
    Bystander,
    Exit,
    LogTail,
    Service,
    ServiceRow,
    StartLimit,
    State,
    UnknownServiceError,
)
from ops_service_mgmt.managers.exits import exited, killed
from ops_service_mgmt.managers.log_tails import file_tail
from ops_service_mgmt.managers.supervisor_log import recent_crashes

CALL_SECONDS = 10
OWN_LOG_BYTES = 32_768

Info = dict[str, Any]

_STATES: dict[str, State] = {
    "STOPPED": "stopped",
    "STARTING": "starting",
    "RUNNING": "running",
    "BACKOFF": "restarting",
    "STOPPING": "stopping",
}


class Supervisor:
    def __init__(self, settings: ServiceSettings) -> None:
        self._url = settings.supervisor_url
        login = settings.supervisor_login
        self._login = login.get_secret_value() if login else None

    async def services(self) -> list[ServiceRow]:
        return [_row(info) for info in await self._call("getAllProcessInfo")]

    async def describe(self, name: str) -> Service:
        # Matched here, because supervisord reads `group:*` and `group:` as a whole group.
        for info in await self._call("getAllProcessInfo"):
            if name in (_name(info), _full_name(info)):
                return _read_process(info, await self._config_of(info))
        raise UnknownServiceError(name)

    async def dependencies(self, service: Service) -> list[ServiceRow]:
        return []

    async def log_tail(self, service: Service) -> LogTail:
        tail = await anyio.to_thread.run_sync(file_tail, service.log_files)
        with suppress(UserError):  # It keeps no log file.
            log = await self._call("readLog", -OWN_LOG_BYTES, 0)
            crashes = recent_crashes(log, service.unit.rpartition(":")[2])
            return tail.model_copy(update={"crashes": crashes})
        return tail

    async def bystanders(self, service: Service, action: Action) -> list[Bystander]:
        return []

    async def act(self, service: Service, action: Action) -> None:
        # In a thread, because a cancelled task would kill the program half-way.
        done = await anyio.to_thread.run_sync(
            lambda: subprocess.run(
                [sys.executable, "-I", "-S", supervisor_rpc.__file__],
                input=json.dumps([self._url, self._login, service.unit]).encode(),
                capture_output=True,
                start_new_session=True,
            )
        )
        if done.returncode:
            last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise ActionFailedError(f"supervisord reports {mask(last_words) or 'no reason'}")

    async def aclose(self) -> None:
        """Each call has a connection of its own."""

    async def _config_of(self, info: Info) -> Info:
        configs = await self._call("getAllConfigInfo")
        return next((config for config in configs if _name(config) == _name(info)), {})

    async def _call(self, method: str, *arguments: int) -> Any:
        try:
            return await anyio.to_thread.run_sync(
                supervisor_rpc.call, self._url, self._login, CALL_SECONDS, method, *arguments
            )
        except (OSError, HTTPException, RpcError) as error:
            # Older versions fail to put some of their own settings into XML.
            if method == "getAllConfigInfo" and isinstance(error, Fault | ProtocolError):
                return []
            raise UserError(
                f"Cannot reach supervisord at {mask(self._url)}: {error}. Check that it runs, "
                "services.supervisor_url and services.supervisor_login."
            ) from error


def _full_name(info: Info) -> str:
    return f"{info['group']}:{info['name']}"


def _name(info: Info) -> str:
    return str(info["name"]) if info["group"] == info["name"] else _full_name(info)


def _row(info: Info) -> ServiceRow:
    ended_well = info["statename"] == "EXITED" and not (info["exitstatus"] or info["spawnerr"])
    return ServiceRow(
        name=_name(info),
        state=_STATES.get(info["statename"], "finished" if ended_well else "failed"),
        manager_state=info["statename"],
        pid=info["pid"] or None,
    )


def _read_process(info: Info, config: Info) -> Service:
    stated = {key: value for key, value in config.items() if value != "none"}
    arguments = []
    with suppress(ValueError):
        arguments = shlex.split(stated.get("command", ""))
    gave_up = info["statename"] == "FATAL"
    return Service(
        **dict(_row(info)),
        unit=_name(info),
        # Start times are whole seconds, so the pid tells two quick starts apart.
        instance=f"{info['start']}-{info['pid']}",
        started_at=_moment(info["start"]),
        uptime_seconds=max(info["now"] - info["start"], 0) if info["pid"] else None,
        state_since=_moment(max(info["start"], info["stop"])),
        last_exit=_last_exit(info),
        start_limit=StartLimit(hit=gave_up, starts=stated["startretries"] + 1) if stated else None,
        command=mask_command(arguments) or None,
        executable=next(iter(arguments), None),
        user=account_name(stated["uid"]) if "uid" in stated else None,
        working_directory=stated.get("directory"),
        log_files=list(filter(None, [info["stdout_logfile"], info["stderr_logfile"]])),
    )


def _last_exit(info: Info) -> Exit | None:
    if info["statename"] not in ("EXITED", "BACKOFF", "FATAL"):
        return None
    status, at = info["exitstatus"], _moment(info["stop"])
    if info["statename"] != "EXITED":
        # supervisord keeps no status of a process that died while starting.
        return Exit(meaning=f"could not start: {mask(info['spawnerr'])}", at=at)
    return killed(None, at=at) if status < 0 else exited(status, systemd=False, at=at)


def _moment(seconds: int) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None
