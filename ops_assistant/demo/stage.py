"""Starts the demo's services, and writes the settings under which only they can be restarted."""

import fcntl
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import yaml

from ops_assistant.demo.supervisord import private_supervisord
from ops_common.errors import UserError
from ops_common.identity import os_account
from ops_common.listening import listen
from ops_common.settings import Settings, load_settings
from ops_common.settings.logs import LogSource

SERVICES = ("api", "web", "worker")
SERVER_SECTIONS = ("access", "logs", "services")
# Without `fleet`, the demo reaches no other host.
REPLACED_SECTIONS = (*SERVER_SECTIONS, "fleet")

TOUR = """\
The demo runs api, web and worker. To make api hang, open {api}/hang
Then ask "why is api failing?" and "restart api". Ctrl-C stops everything.
The same in a terminal: {program} ask --config {settings} "why is api failing?"
"""


@contextmanager
def demo_stage(settings: Settings, host_logs: Mapping[str, LogSource]) -> Iterator[Settings]:
    """Yield `settings` with the demo's services in place of the host's, and their logs added."""
    path = settings.state_file("config.yaml", "demo")
    folder = path.parent
    ports = _free_ports()
    script = [sys.executable, "-I", str(Path(__file__).with_name("service.py"))]
    programs = {
        name: [*script, name, ports[name], *([] if name == "api" else [ports["api"]])]
        for name in SERVICES
    }
    with _only_demo(settings), private_supervisord(folder, programs) as supervisor_url:
        written = settings.model_dump(
            mode="json", include={"host_name", "state_dir", "model", "telemetry", *SERVER_SECTIONS}
        )
        written["services"] = {
            "manager": "supervisor",
            "supervisor_url": supervisor_url,
            "units": {n: {"health_url": f"http://127.0.0.1:{ports[n]}/health"} for n in SERVICES},
        }
        logs = {name: source.model_dump(mode="json") for name, source in host_logs.items()}
        written["logs"]["sources"] = logs | {n: {"paths": [f"{folder}/{n}.log"]} for n in SERVICES}
        written["access"]["rules"] += [
            {"who": [os_account()], "allow": ["read"]},
            {"who": [os_account()], "allow": ["restart", "approve"], "services": list(SERVICES)},
        ]
        path.write_text(yaml.safe_dump(written))
        hub_sections = {name: value for name, value in settings if name not in REPLACED_SECTIONS}
        yield load_settings(path).model_copy(update=hub_sections)


def tour(settings: Settings) -> str:
    api = str(settings.services.units["api"].health_url).removesuffix("/health")
    return TOUR.format(api=api, program=sys.argv[0], settings=settings.path)


@contextmanager
def _only_demo(settings: Settings) -> Iterator[None]:
    with settings.state_file("demo.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(
                f"A demo already runs in {settings.state_dir}. Stop it, or set another state_dir."
            ) from None
        yield


def _free_ports() -> dict[str, str]:
    with ExitStack() as held:
        listeners = {name: held.enter_context(listen("127.0.0.1", 0)) for name in SERVICES}
        return {name: str(listener.getsockname()[1]) for name, listener in listeners.items()}
