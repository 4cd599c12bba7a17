"""A real hub and three real hosts, each with its own supervisord and servers. All run `api`."""

from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime

import httpx2
import psutil

from ops_assistant.demo.supervisord import private_supervisord
from ops_assistant.hub_key import load_hub_key
from ops_common.identity import os_account
from ops_common.settings import load_settings
from ops_service_mgmt.managers import supervisor_rpc
from tests.support.http_server import serving
from tests.support.hub import RunningHub
from tests.support.program import wait_until, write_settings

LABELS = {
    "web-1": {"role": "web", "env": "prod"},
    "web-2": {"role": "web", "env": "prod"},
    "web-3": {"role": "web", "env": "canary"},
}
# One set of rules for all: rita may not read web-3, and carl may not restart there.
RULES = [
    {"who": ["alice", "bob", os_account()], "allow": ["read", "restart", "approve"]},
    {"who": "rita", "allow": "read", "hosts": ["web-1", "web-2"]},
    {"who": "carl", "allow": "read"},
    {"who": "carl", "allow": "restart", "hosts": ["web-1", "web-2"]},
]
# With the file `dies` it cannot start; with `slow` it does not stop.
SERVICE = """
echo $$ >>{folder}/starts
trap 'while [ -e {folder}/slow ]; do sleep 0.02; done; kill $!; exit 0' TERM
if [ -e {folder}/dies ]; then echo "OSError: [Errno 28] No space left on device"; exit 7; fi
sleep 999 & wait
"""


class Machine:
    def __init__(self, name, folder, hub_key, stack):
        self.name, self.folder, self._hub_key = name, folder, hub_key
        folder.mkdir()
        (folder / "api.sh").write_text(SERVICE.format(folder=folder))
        programs = {"api": ["sh", f"{folder}/api.sh"]}
        if name == "web-2":
            programs["mailer"] = ["sleep", "999"]
        options = {"startsecs": "0", "autorestart": "false", "stopwaitsecs": "30"}
        self._supervisor = stack.enter_context(private_supervisord(folder, programs, **options))
        self.configure()
        self.url = stack.enter_context(serving(self.config, "status", "logs", "service"))

    def configure(self, rules=RULES, **services):
        usual = {"manager": "supervisor", "supervisor_url": self._supervisor, "watch_seconds": 0.3}
        self.config = write_settings(
            self.folder,
            host_name=self.name,
            auth={"hub_key": self._hub_key},
            access={"rules": rules},
            logs={"journal": False, "sources": {"shop": {"paths": "shop.log"}}},
            services=usual | {"cooldown": {"within_seconds": 0}} | services,
        )

    def reset(self):
        self.configure()
        (self.folder / "shop.log").write_text("")
        (self.folder / "dies").unlink(missing_ok=True)
        if not self.pid:
            self.restart_by_hand()

    @contextmanager
    def frozen(self):
        wanted = f"--config={self.config}"
        (servers,) = (it for it in psutil.Process().children() if wanted in it.cmdline())
        servers.suspend()
        try:
            yield
        finally:
            servers.resume()

    def flag(self, name):
        (self.folder / name).touch()
        return self.folder / name

    def log(self, *messages):
        with (self.folder / "shop.log").open("a") as file:
            file.writelines(f"{datetime.now(UTC).isoformat()} {it}\n" for it in messages)

    def break_api(self):
        self.flag("dies")
        self.restart_by_hand()
        wait_until(lambda: not self.pid)

    def restart_by_hand(self):
        before = self.starts
        supervisor_rpc.restart(self._supervisor, None, "api")
        wait_until(lambda: self.starts > before)

    @property
    def is_stopping(self):
        return self._info()["statename"] == "STOPPING"

    @property
    def pid(self):
        return self._info()["pid"]

    @property
    def starts(self):
        return len((self.folder / "starts").read_text().split())

    def _info(self):
        return supervisor_rpc.call(self._supervisor, None, 30, "getProcessInfo", "api")


class Site:
    def __init__(self, hub, machines):
        self.hub, self.machines = hub, machines

    def __getitem__(self, name):
        return self.machines[name]

    def reset(self):
        for machine in self.machines.values():
            (machine.folder / "slow").unlink(missing_ok=True)
        wait_until(lambda: "in_progress" not in str(self.look("list_operations", limit=3)))
        for machine in self.machines.values():
            machine.reset()
        self._starts = [machine.starts for machine in self.machines.values()]

    @property
    def restarts(self):
        """How often api has started on each host since the test began."""
        return [
            it.starts - old for it, old in zip(self.machines.values(), self._starts, strict=True)
        ]

    def request(self, user, method, path, **options):
        return self.hub.http.request(method, path, headers=self.hub.headers(user), **options)

    def approve_in_browser(self, user, operation):
        with httpx2.Client(base_url=self.hub.url, timeout=60) as browser:
            browser.get(self.hub.link(user))
            body = {"approve": True, "host": operation["host"]}
            return browser.post(f"/api/approvals/{operation['operation_id']}", json=body).json()

    def look(self, tool, user="alice", **arguments):
        response = self.request(user, "POST", f"/api/tools/{tool}", json=arguments)
        assert response.status_code == 200, response.text
        return response.json()


@contextmanager
def running_site(folder):
    key = load_hub_key(load_settings(write_settings(folder)))
    with ExitStack() as stack:
        machines = {name: Machine(name, folder / name, key.public, stack) for name in LABELS}
        hosts = {name: {"url": it.url, "labels": LABELS[name]} for name, it in machines.items()}
        hub = RunningHub(folder, demo=False, fleet={"hosts": hosts}, access={"rules": RULES})
        yield Site(stack.enter_context(hub), machines)
