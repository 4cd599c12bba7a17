"""A hub behind nginx and three hosts: real systemd, the shipped units, a network namespace each."""

import shutil
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.deployment.installed import QUICK, RULES, InstalledHost
from tests.support.hub import only
from tests.support.program import OPS_ASSISTANT, wait_until
from tests.support.systemd_host import CHECKOUT, SystemdHost, why_unavailable

pytestmark = pytest.mark.timeout(600)

NAMES = ("web-1", "web-2", "web-3")
# A range for documentation, on a bridge that exists only inside the hub's namespace.
HUB_ADDRESS = "192.0.2.1"
HUB_URL = f"https://{HUB_ADDRESS}"
API = "[Service]\nExecStart=/bin/sh -c 'cat /etc/api.conf && exec sleep 999'\n"


class InstalledHub(InstalledHost):
    def configure(self, **sections):
        super().configure(host_name="hub", web={"public_url": HUB_URL}, **sections)

    def start_nginx(self):
        """The example's settings with a new certificate, which is returned."""
        folder = "/etc/ssl/ops.example.com"
        self.host.write(f"{folder}/openssl.cnf", "")
        self.host.run(
            *("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=hub"),
            *("-config", f"{folder}/openssl.cnf", "-addext", f"subjectAltName=IP:{HUB_ADDRESS}"),
            *("-keyout", f"{folder}/privkey.pem", "-out", f"{folder}/fullchain.pem"),
        )
        site = f"include {CHECKOUT}/config/nginx.conf;"
        self.host.write("/etc/nginx/nginx.conf", f"user root; events {{}} http {{ {site} }}")
        self.host.run("mkdir", "-p", "/var/log/nginx", "/var/lib/nginx")
        self.host.run("nginx", "-t")
        self.host.run("systemctl", "start", "nginx")
        return self.host.run("cat", f"{folder}/fullchain.pem").stdout

    def answer(self, question):
        return only(self.ask("alice", question), "turn_ended")


def ip(namespace, command):
    subprocess.run(["ip", "-n", namespace, *command.split()], check=True)


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    if reason := why_unavailable():
        pytest.skip(reason)
    if not (shutil.which("ip") and shutil.which("nginx")):
        pytest.skip("needs the packages iproute2 and nginx")
    with ExitStack() as stack:
        hosts = {}
        for name in ("hub", *NAMES):
            namespace = f"test-{uuid.uuid4().hex[:8]}"
            subprocess.run(["ip", "netns", "add", namespace], check=True)
            stack.callback(subprocess.run, ["ip", "netns", "delete", namespace])
            ip(namespace, "link set lo up")
            options = [f"--network-namespace-path=/run/netns/{namespace}"]
            hosts[name] = stack.enter_context(SystemdHost(tmp_path_factory.mktemp(name), options))
            hosts[name].namespace = namespace
        switch = hosts["hub"].namespace
        ip(switch, "link add name switch up type bridge")
        ip(switch, f"address add {HUB_ADDRESS}/24 dev switch")
        for number, name in enumerate(NAMES, start=2):
            namespace = hosts[name].namespace
            ip(switch, f"link add {name} up master switch type veth peer eth0 netns {namespace}")
            ip(namespace, f"address add 192.0.2.{number}/24 dev eth0")
            ip(namespace, "link set eth0 up")
        yield hosts


@pytest.fixture(scope="module")
def hub(machines):
    hub = InstalledHub(machines["hub"])
    certificate = hub.start_nginx()

    def join(name):
        host = machines[name]
        host.write("/etc/api.conf", "ready\n")
        host.add_unit("api.service", API)
        host.run("systemctl", "start", "api")
        host.write("/root/hub.pem", certificate)
        # The same file on every host: its name comes from the token.
        host.write_settings(access={"rules": RULES}, services=QUICK | {"watch_seconds": 1})
        token = hub.run("host", "invite", name, "role=web").stdout.strip()
        host.run(OPS_ASSISTANT, "join", HUB_URL, token, "--ca-file=/root/hub.pem", "--install")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(join, NAMES))
    wait_until(lambda: hub.run("host", "list").stdout.count("logs+service+status") == 3, 120)
    return hub


@pytest.fixture
def misconfigured(machines, hub):
    """web-2, whose api will fail the next time it starts."""
    host = machines["web-2"]
    host.run("rm", "/etc/api.conf")
    yield host
    host.write("/etc/api.conf", "ready\n")
    host.run("systemctl", "restart", "api")


def test_joined_units_stay_confined(machines, hub):
    for part in ("status", "logs", "service"):
        machines["web-1"].run(
            "systemd-analyze", "security", "--threshold=30", f"ops-assistant-{part}"
        )
    assert machines["web-1"].show("ops-assistant-hub", "LoadState") == "not-found"


def test_one_question_finds_the_broken_host(hub, misconfigured):
    misconfigured.run("systemctl", "restart", "api")
    wait_until(lambda: misconfigured.show("api", "ActiveState") == "failed")
    ended = hub.answer("why is api failing?")
    first_line = ended["answer"].splitlines()[0]
    assert "web-2" in first_line
    assert "/etc/api.conf" in first_line


def test_a_rolling_restart_halts_at_the_failing_host(hub, machines, misconfigured):
    before = {name: machines[name].show("api", "InvocationID") for name in NAMES}
    asked = only(hub.ask("alice", "/restart api on role=web"), "confirmation_asked")
    assert all(name in asked["summary"] for name in NAMES)
    answer = hub.confirm(asked)["answer"]
    restarted = [
        name for name in NAMES if machines[name].show("api", "InvocationID") != before[name]
    ]
    assert restarted == ["web-1", "web-2"]
    assert all(name in answer for name in NAMES)


def test_a_cut_link_is_reported_and_heals(hub, machines):
    def says(words):
        return words in hub.answer("/memory on role=web")["answer"]

    assert says("From 3 of 3 hosts.")
    ip(machines["hub"].namespace, "link set web-3 down")
    assert says("Not every host answered:**\n- web-3: ")
    wait_until(lambda: "web-3\tnot connected" in hub.run("host", "list").stdout, 120)
    ip(machines["hub"].namespace, "link set web-3 up")
    wait_until(lambda: says("From 3 of 3 hosts."), 120)
