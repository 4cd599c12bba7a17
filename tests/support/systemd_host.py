"""A throw-away host with real systemd, journald, D-Bus and polkit.

It borrows this machine's /usr and this checkout read-only, and has only its own loopback.
"""

import os
import shlex
import shutil
import subprocess
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import yaml
from mcp import Client, StdioServerParameters

from tests.support.program import OPS_ASSISTANT, wait_until

CHECKOUT = Path(__file__).parents[2]
SETTINGS = "/etc/ops-assistant/config.yaml"


def why_unavailable():
    if os.geteuid() != 0:
        return "booting a systemd host needs root"
    if not (shutil.which("systemd-nspawn") and shutil.which("dbus-daemon")):
        return "a systemd host needs the packages systemd-container, dbus and polkitd"
    return None


class SystemdHost:
    def __init__(self, folder, nspawn_options=("--private-network",)):
        self.root = Path(folder, "root")
        self._name = f"test-host-{uuid.uuid4().hex[:8]}"
        self._options = nspawn_options
        self._groups = _control_groups(self._name)

    def __enter__(self):
        self._lay_out_root()
        for group in self._groups:
            group.mkdir()
        borrowed = {"/usr", CHECKOUT, sys.prefix, sys.base_prefix}
        nspawn = [
            *("systemd-nspawn", "--quiet", "--boot", "--register=no", "--keep-unit"),
            *("--link-journal=no", "--console=pipe", *self._options),
            *(f"--directory={self.root}", f"--machine={self._name}"),
            *(f"--bind-ro={path}" for path in borrowed),
            *("--", "--unit=basic.target"),
        ]
        joins = [f"echo $$ >{shlex.quote(str(group))}/cgroup.procs" for group in self._groups]
        with self.root.with_suffix(".log").open("w") as log:
            self._nspawn = subprocess.Popen(
                ["sh", "-ec", "; ".join([*joins, f"exec {shlex.join(nspawn)}"])],
                env=os.environ | {"SYSTEMD_NSPAWN_UNIFIED_HIERARCHY": "1"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self._init = wait_until(self._find_init)
        wait_until(lambda: self.run("systemctl", "start", "dbus", check=False).returncode == 0)
        return self

    def __exit__(self, *_):
        self._init.kill()
        self._nspawn.wait(timeout=30)
        for group in self._groups:
            for folder, _, _ in os.walk(group, topdown=False):
                with suppress(OSError):
                    Path(folder).rmdir()

    def command(self, *arguments, user=None):
        """The command line that runs `arguments` inside the host."""
        become = ["setpriv", f"--reuid={user}", f"--regid={user}", "--init-groups"] if user else []
        return ["nsenter", "--all", f"--target={self._init.pid}", "--", *become, *arguments]

    def run(self, *arguments, user=None, check=True, **options):
        command = self.command(*arguments, user=user)
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
        assert not (check and done.returncode), f"{arguments}: {done.stdout}{done.stderr}"
        return done

    def write(self, path, text):
        target = self.root / path.lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text)

    def write_settings(self, **sections):
        defaults = {"host_name": "web-1", "state_dir": "/var/lib/ops-assistant"}
        self.write(SETTINGS, yaml.safe_dump(defaults | sections))

    def add_unit(self, name, text):
        self.write(f"/etc/systemd/system/{name}", text)
        self.run("systemctl", "daemon-reload")

    def show(self, unit, key):
        return self.run("systemctl", "show", "--value", f"--property={key}", unit).stdout.strip()

    def stdio_client(self, *servers, user=None, **options):
        command, *arguments = self.command(OPS_ASSISTANT, "mcp", *servers, user=user)
        return Client(StdioServerParameters(command=command, args=arguments), **options)

    def _lay_out_root(self):
        for folder in (
            "usr",
            "etc/systemd/system",
            "etc/polkit-1/rules.d",
            "var/log",
            "var/tmp",
            "root",
        ):
            (self.root / folder).mkdir(parents=True)
        for folder in ("bin", "sbin", "lib", "lib64"):
            (self.root / folder).symlink_to(f"usr/{folder}")
        shutil.copy("/usr/lib/os-release", self.root / "etc")
        self.write("/etc/machine-id", uuid.uuid4().hex + "\n")
        accounts = Path("/usr/lib/sysusers.d").glob("*.conf")
        subprocess.run(["systemd-sysusers", f"--root={self.root}", *accounts], capture_output=True)

    def _find_init(self):
        assert self._nspawn.poll() is None, self.root.with_suffix(".log").read_text()
        with suppress(psutil.NoSuchProcess):
            children = psutil.Process(self._nspawn.pid).children()
            return next((child for child in children if child.name() == "systemd"), None)


def _control_groups(name):
    """Hosts booted from one control group would share it, so each gets a child group."""
    own = dict(line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().split())
    return [
        Path(mount.mountpoint + own["" if mount.fstype == "cgroup2" else "name=systemd"], name)
        for mount in psutil.disk_partitions(all=True)
        if mount.fstype == "cgroup2" or "name=systemd" in mount.opts.split(",")
    ]
