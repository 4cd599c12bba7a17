"""Where polkit is too old, sudo grants the same."""

import shutil

import pytest

from tests.deployment.installed import InstalledHost


@pytest.fixture(scope="module")
def installed(systemd_host):
    if not shutil.which("sudo"):
        pytest.skip("needs the package sudo")
    systemd_host.write("/etc/hosts", "127.0.0.1 localhost\n")
    systemd_host.write("/etc/sudoers", "Defaults !fqdn\n@includedir /etc/sudoers.d\n")
    systemd_host.run("chmod", "440", "/etc/sudoers")
    kinds = ("auth", "account", "session")
    systemd_host.write("/etc/pam.d/sudo", "".join(f"{it} required pam_permit.so\n" for it in kinds))
    systemd_host.add_unit(r"sync:a\x2db.service", "[Service]\nExecStart=/bin/sleep 999\n")
    systemd_host.run("ln", "-s", "ssh.service", "/etc/systemd/system/secure-shell.service")
    return InstalledHost(systemd_host, use_sudo=True)


def test_a_confirmed_restart_works_without_polkit(installed):
    assert not list((installed.host.root / "etc/polkit-1/rules.d").iterdir())
    before = installed.host.show("api", "MainPID")
    ended = installed.restart("api")
    assert installed.host.show("api", "MainPID") not in ("0", before), ended


@pytest.mark.parametrize(
    ("arguments", "allowed"),
    [
        ("restart -- worker-1.service", True),
        (r"restart -- sync:a\x2db.service", True),
        ("stop -- api.service", False),
        ("restart -- db.service", False),
        ("restart -- ssh.service", False),
        ("restart -- secure-shell.service", False),
        ("restart -- api.service db.service", False),
    ],
)
def test_sudo_grants_only_the_listed_units_and_verbs(installed, arguments, allowed):
    command = ("sudo", "-n", "/bin/systemctl", *arguments.split())
    done = installed.host.run(*command, user="ops-service", check=False)
    assert (done.returncode == 0) == allowed, done.stderr
