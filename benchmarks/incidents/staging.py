"""Stages one incident at a time on a throw-away host, where a hub answers questions about it."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.hub import parse_events
from tests.support.program import OPS_ASSISTANT, free_port, wait_until
from tests.support.systemd_host import SystemdHost

PYTHON = os.path.realpath(sys.executable)
INTERPRETERS = {
    "python": f"{PYTHON} -uS",
    "sh": "/bin/sh",
    "perl": "/usr/bin/perl",
    "node": "/usr/bin/node",
}
SUPERVISOR = f"{Path(sys.executable).parent}/supervisor"
# The host has no cgroup controllers, so the servers are shown a tree that incidents can fill.
CGROUP_FIXTURE = "/run-fixtures/cgroup"
SHELL_HELPERS = f"""
python() {{ {PYTHON} -S "$@"; }}
ctl() {{ {SUPERVISOR}ctl -c /etc/supervisord.conf "$@"; }}
show() {{ systemctl show --value -p "$1" "${{2:-$NAME}}"; }}
failed() {{ systemctl is-failed -q "${{1:-$NAME}}"; }}
logged() {{ [ "$(journalctl -q -u "${{3:-$NAME}}" -o cat | grep -c "$1")" -ge "${{2:-1}}" ]; }}
listens() {{ ss -Hltn "sport = $1" | grep -q .; }}
await() {{ for _ in $(seq 600); do "$@" && return; sleep 0.05; done; false; }}
"""
SUPERVISORD_CONF = """
[supervisord]
nodaemon = true
logfile = /var/log/supervisord.log
pidfile = /run/supervisord.pid
[unix_http_server]
file = /run/supervisor.sock
chmod = 0666
[supervisorctl]
serverurl = unix:///run/supervisor.sock
[rpcinterface:supervisor]
supervisor.rpcinterface_factory = supervisor.rpcinterface:make_main_rpcinterface
[include]
files = /etc/supervisor.d/*
"""
# The hub's port is inside the host's own network, so the question is sent from in there too.
ASK = """
import json, sys, time, urllib.request
url, token, message = sys.argv[1:]
headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
request = urllib.request.Request(url, json.dumps({"message": message}).encode(), headers)
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
started = time.perf_counter()
events = opener.open(request).read().decode()
print(json.dumps([time.perf_counter() - started, events]))
"""


class Stage:
    def __init__(self, host, url):
        self._host = host
        self._url = url
        self._token = host.run(OPS_ASSISTANT, "token", "create", "root").stdout.strip()

    def ask(self, question):
        """The last event of the answer, and the seconds that it took."""
        output = self._host.run(PYTHON, "-Sc", ASK, self._url, self._token, question).stdout
        seconds, events = json.loads(output)
        return list(parse_events(events.split("\n")))[-1], seconds

    @contextmanager
    def showing(self, incident):
        def shell(script, **options):
            return self._host.run(
                "sh", "-ec", f"NAME={incident.name}{SHELL_HELPERS}{script}", **options
            )

        for path, text in incident.files.items():
            self._host.write(path, text)
        defined = [
            name for name, it in incident.services.items() if self._define(name, it, incident)
        ]
        started = [name for name in defined if incident.services[name].start]
        names = " ".join(defined)
        mount = f"mount -m -t tmpfs -o {incident.tmpfs} tmpfs /mnt/$NAME" if incident.tmpfs else ""
        if incident.manager == "systemd":
            start = [
                "systemctl daemon-reload",
                *(f"systemctl start --no-block {it} || :" for it in started),
            ]
            stop = f"systemctl stop {names}; systemctl reset-failed; cd /etc/systemd/system"
            stop += "".join(f"; rm -f {name}.service" for name in defined)
        else:
            start, stop = ["ctl update"], "rm /etc/supervisor.d/*; ctl update"
        try:
            shell("\n".join([mount, incident.before, *start, incident.after]))
            shell(f"ready() {{ {incident.until}; }}; await ready; journalctl --sync")
            yield
        finally:
            shell(f"set +e\n{stop}\n{incident.cleanup}\numount -l /mnt/$NAME", check=False)

    def _define(self, name, service, incident):
        command = ""
        for language, interpreter in INTERPRETERS.items():
            if program := getattr(service, language):
                self._host.write(f"/srv/{name}/main", program)
                command = f"{interpreter} /srv/{name}/main {service.arguments}"
        if not (command or service.unit):
            return False
        if incident.manager == "supervisor":
            lines = [f"[program:{name}]", f"stdout_logfile=/var/log/{name}.log", "stopsignal=KILL"]
            lines += ["redirect_stderr=true", f"command={command}" * bool(command), service.unit]
            self._host.write(f"/etc/supervisor.d/{name}", "\n".join(lines))
        else:
            lines = ["[Service]", "TimeoutStopSec=1", f"ExecStart={command}" * bool(command)]
            self._host.write(
                f"/etc/systemd/system/{name}.service", "\n".join([*lines, service.unit, ""])
            )
        return True


@contextmanager
def stage_for(incidents, folder, model_options=None, *, installed=False):
    """A host and a hub, set up for `incidents`, which share one service manager."""
    (manager,) = {incident.manager for incident in incidents}
    services = {name: it for incident in incidents for name, it in incident.services.items()}
    # A model is outside the host, which must then share this machine's network.
    network = () if model_options else ("--private-network",)
    port = free_port()
    java = (f"--bind-ro={settings}" for settings in Path("/etc").glob("java-*"))
    with SystemdHost(folder, (*network, *java, "--bind=/dev/fuse")) as host:
        host.write("/etc/hosts", "127.0.0.1 localhost\n")
        host.write(f"{CGROUP_FIXTURE}/cgroup.controllers", "")
        host.write_settings(
            web={"port": port},
            access={"rules": [{"who": "root", "allow": "read"}]},
            model=model_options or {},
            logs={
                "sources": {
                    n: {"paths": [it.log_file]} for n, it in services.items() if it.log_file
                }
            },
            services={
                "manager": manager,
                "supervisor_url": "unix:///run/supervisor.sock",
                "units": {
                    n: {"health_url": it.health_url} for n, it in services.items() if it.health_url
                },
            },
        )
        if manager == "supervisor":
            host.write("/etc/supervisord.conf", SUPERVISORD_CONF)
            host.run("systemd-run", f"{SUPERVISOR}d", "-c", "/etc/supervisord.conf")
        host.run(OPS_ASSISTANT, "user", "add", "root")
        stage = Stage(host, f"http://127.0.0.1:{port}/api/chat")
        hub = _install(host) if installed else _serve(host)
        stage.ask("/why")
        yield stage
    if hub:
        hub.wait()


def _serve(host):
    serve = f"mount --bind {CGROUP_FIXTURE} /sys/fs/cgroup; exec {OPS_ASSISTANT} serve"
    output = host.root / "var/log/hub.out"
    with output.open("w") as log:
        command = host.command("unshare", "--mount", "--propagation=slave", "sh", "-ec", serve)
        hub = subprocess.Popen(command, stdout=log, stderr=log)
    wait_until(lambda: "Sign in as" in output.read_text() or hub.poll() is not None, 90)
    assert hub.poll() is None, output.read_text()
    return hub


def _install(host):
    drop_in = f"[Service]\nBindReadOnlyPaths={CGROUP_FIXTURE}:/sys/fs/cgroup\n"
    host.write("/etc/systemd/system/ops-assistant-.service.d/fixture.conf", drop_in)
    # Its closing checks fail, since no incident has written its log yet.
    done = host.run(OPS_ASSISTANT, "install", check=False)
    assert not done.stderr, done.stderr
