"""The shipped units, installed on a real systemd host."""

import re

import pytest

from tests.deployment.installed import QUICK, RULES, InstalledHost
from tests.service.terminal import type_into
from tests.support.hub import of_type
from tests.support.program import OPS_ASSISTANT, wait_until

PARTS = ("hub", "status", "logs", "service")
RULE_FILE = "/etc/polkit-1/rules.d/50-ops-assistant.rules"


@pytest.fixture(scope="module")
def installed(systemd_host):
    return InstalledHost(systemd_host)


@pytest.fixture
def host(installed):
    yield installed.host
    installed.configure()


def test_install_ends_with_a_clean_bill_of_health(installed):
    assert not re.search("^fault", installed.output, re.MULTILINE)
    assert installed.output.count("Reached the") == 3


@pytest.mark.parametrize("part", PARTS)
def test_each_part_is_confined_to_an_account_of_its_own(host, part):
    unit = f"ops-assistant-{part}.service"
    host.run("systemd-analyze", "security", "--threshold=30", unit)
    assert host.run("systemd-analyze", "verify", unit).stderr == ""
    assert host.show(unit, "UnitFileState") == "enabled"
    owner = host.run("ps", "-o", "user:20=", "-p", host.show(unit, "MainPID")).stdout.strip()
    assert owner == f"ops-{part}"
    folders = (f"/var/lib/ops-assistant/{each}" for each in PARTS)
    readable = host.run(
        "find", *folders, "-prune", "-readable", "-printf", "%f", user=owner, cwd="/"
    )
    assert readable.stdout == part


@pytest.mark.parametrize("part", PARTS)
def test_each_part_feeds_the_watchdog(host, part):
    def last_sign_of_life():
        return host.show(f"ops-assistant-{part}", "WatchdogTimestampMonotonic")

    first = last_sign_of_life()
    assert host.show(f"ops-assistant-{part}", "WatchdogUSec") == "1min"
    wait_until(lambda: last_sign_of_life() != first)


def test_a_confirmed_restart_works(installed, host):
    before = host.show("api", "MainPID")
    assert not of_type(installed.ask("rita", "/restart api"), "confirmation_asked")
    assert host.show("api", "MainPID") == before
    installed.restart("api")
    assert host.show("api", "MainPID") not in ("0", before)
    assert "alice" in installed.run("audit").stdout
    installed.run("audit", "verify")


def test_root_approves_in_the_service_server_s_own_record(installed, host):
    installed.configure(services=QUICK | {"approval": "outside"})
    before = host.show("worker-1", "MainPID")
    installed.ask("alice", "/restart worker-1")
    status, screen = type_into(host.command(OPS_ASSISTANT, "approve"), "worker-1")
    assert status == 0, screen
    assert host.show("worker-1", "MainPID") not in ("0", before)
    assert host.run("find", "/var/lib/ops-assistant/service", "-user", "root").stdout == ""


@pytest.mark.parametrize(
    ("account", "command", "allowed"),
    [
        ("ops-service", "systemctl restart worker-1", True),
        ("ops-service", "systemctl reset-failed api", True),
        ("ops-service", "systemctl stop api", False),
        ("ops-service", "systemctl restart db", False),
        ("ops-service", "systemctl restart ssh", False),
        ("ops-service", "systemctl daemon-reload", False),
        ("ops-service", "systemd-run --unit=worker-2 true", False),
        ("ops-hub", "systemctl restart api", False),
    ],
)
def test_polkit_grants_only_the_listed_units_and_verbs(host, account, command, allowed):
    done = host.run(*command.split(), user=account, check=False)
    assert (done.returncode == 0) == allowed, done.stderr
    assert allowed or re.search("Access denied|authentication required", done.stderr)


def test_confinement_hides_no_full_disk_or_its_cause(installed, host):
    host.run("mount", "-m", "-t", "tmpfs", "-o", "size=8M,mode=700", "tmpfs", "/home/data")
    hoard = "exec 3>/home/data/x; rm /home/data/x; head -c 8M /dev/zero >&3; exec sleep 999"
    host.run("systemd-run", "--unit=hoarder", "sh", "-c", hoard)
    try:
        wait_until(lambda: "100%" in host.run("df", "/home/data").stdout)
        findings = installed.ask("rita", "/why")[-1]["findings"]
        assert any("/home/data" in it["summary"] and "hoarder" in it["summary"] for it in findings)
    finally:
        host.run("sh", "-c", "systemctl stop hoarder; umount /home/data")


def test_the_journal_can_be_searched_and_holds_no_sign_in_link(installed, host):
    assert "db is up" in installed.ask("rita", "/search db is up")[-1]["answer"]
    assert "signin" not in host.run("journalctl", "--unit=ops-assistant-hub").stdout


def test_the_watchdog_replaces_a_frozen_server(installed, host):
    unit = "ops-assistant-status"
    drop_in = f"etc/systemd/system/{unit}.service.d/impatient.conf"
    host.write(drop_in, "[Service]\nWatchdogSec=3\n")
    host.run("sh", "-ec", f"systemctl daemon-reload; systemctl restart {unit}; rm /{drop_in}")
    host.run("sh", "-ec", f"systemctl kill --signal=STOP {unit}; systemctl daemon-reload")
    wait_until(lambda: host.show(unit, "NRestarts") == "1")
    wait_until(lambda: host.show(unit, "SubState") == "running")
    assert "Memory" in installed.ask("rita", "/status")[-1]["answer"]


def test_doctor_names_each_fault_with_its_fix(installed, host):
    host.write("/srv/api/log/api.log", "started\n")
    host.run("sh", "-c", "chmod 600 /srv/api/log/api.log /etc/ops-assistant/config.yaml")
    host.run("ln", "-s", "db.service", "/etc/systemd/system/sql.service")
    host.run("systemctl", "daemon-reload")
    installed.configure(
        access={"rules": [{"who": "alice", "allow": "restart", "services": ["sql", "ngnix"]}]},
        logs={"sources": {"api": {"paths": "/srv/api/log/*.log"}, "web": {"paths": "/srv/none"}}},
        services={"units": {"api": {"check_command": "/srv/api/check"}}},
    )
    done = installed.run("doctor", check=False)
    host.run("chmod", "644", "/etc/ops-assistant/config.yaml")
    assert done.returncode == 1
    for line in (
        "fault access .*No rule grants read",
        "fault logs .*ops-logs cannot read /srv/api/log/api.log.*setfacl",
        "fault logs .*finds no file at /srv/none",
        "fault services .*cannot run /srv/api/check",
        "note  services .*ngnix, which this machine lacks",
        "fault services .*sql is an alias. In the rules, write db",
        f"fault install .*Out of date: {RULE_FILE}",
        "fault install .*chgrp ops-assistant /etc/ops-assistant/config.yaml",
    ):
        assert re.search(line, done.stdout), done.stdout


def test_installing_again_withdraws_a_grant_and_replaces_a_lost_key(installed, host):
    host.run("rm", "/var/lib/ops-assistant/hub/hub.key")
    installed.configure(access={"rules": RULES[:1]})
    assert f"--- {RULE_FILE}" in installed.run("install", "--dry-run").stdout
    host.run("systemctl", "restart", "worker-1", user="ops-service")
    output = installed.run("install").stdout
    assert re.findall("^(?:Wrote|Removed) .*", output, re.MULTILINE) == [
        "Wrote /etc/systemd/system/ops-assistant-.service.d/20-hub-key.conf",
        f"Removed {RULE_FILE}",
    ]
    assert host.run("systemctl", "restart", "api", user="ops-service", check=False).returncode
    assert "Memory" in installed.ask("rita", "/status")[-1]["answer"]
