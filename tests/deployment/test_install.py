"""`install` and `doctor` on a machine that has nothing yet."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ops_assistant.deployment.grants import as_regex, grant_for
from ops_assistant.deployment.layout import parts_for
from ops_common.settings import load_settings
from ops_common.settings.access import AccessRules
from tests.support.program import OPS_ASSISTANT, free_port, run, write_settings
from tests.support.systemd_host import SETTINGS

EXAMPLES = Path(__file__).parents[2] / "config"


@pytest.mark.parametrize(("name", "has_hub"), [("hub.yaml", True), ("host.yaml", False)])
def test_an_example_loads_and_can_be_installed(systemd_host, name, has_hub):
    assert ("hub" in parts_for(load_settings(EXAMPLES / name))) == has_hub
    shown = systemd_host.run(OPS_ASSISTANT, "install", "--dry-run", f"--config={EXAMPLES / name}")
    assert f"+ExecStart={OPS_ASSISTANT} mcp logs " in shown.stdout
    assert f"--config={EXAMPLES / name}\n" in shown.stdout
    assert ("ops-assistant-hub.service" in shown.stdout) == has_hub


@pytest.mark.parametrize(
    ("option", "user", "advice"),
    [
        ("--config=/srv/config.yaml", None, "state_dir: /var/lib/ops-assistant"),
        ("--config=/srv/my ops/config.yaml", None, "characters that a unit would misread"),
        (f"--config={EXAMPLES}/host.yaml", "polkitd", "needs root"),
    ],
)
def test_install_refuses_with_the_fix(systemd_host, option, user, advice):
    systemd_host.write("/srv/config.yaml", "state_dir: /srv/state")
    systemd_host.write("/srv/my ops/config.yaml", "state_dir: /var/lib/ops-assistant")
    done = systemd_host.run(OPS_ASSISTANT, "install", option, user=user, check=False)
    assert done.returncode == 1
    assert advice in done.stderr


def test_install_does_what_it_showed(systemd_host):
    def files():
        found = systemd_host.run("find", "/etc", "/var/lib", "-type", "f", "-path", "*ops-*")
        return set(found.stdout.split())

    shown = systemd_host.run(OPS_ASSISTANT, "install", "--dry-run").stdout
    assert not files()
    done = systemd_host.run("sh", "-c", f"umask 077; {OPS_ASSISTANT} install").stdout
    written = {path for path in files() if path.startswith("/etc")}
    assert written == set(re.findall(r"^\+\+\+ (.+)", shown, re.MULTILINE))
    assert re.findall(r"^\$ .+", done, re.MULTILINE) == re.findall(r"^\$ .+", shown, re.MULTILINE)
    assert systemd_host.run("stat", "-c", "%a %G", SETTINGS).stdout == "640 ops-assistant\n"


def test_install_says_why_the_units_do_not_start(systemd_host):
    systemd_host.write("/root/config.yaml", "state_dir: /var/lib/ops-assistant")
    systemd_host.run("chmod", "600", "/root/config.yaml")
    done = systemd_host.run(OPS_ASSISTANT, "install", "--config=/root/config.yaml", check=False)
    assert done.returncode == 1
    assert "The units cannot read /root/config.yaml" in done.stdout
    assert "journalctl -u ops-assistant-hub.service" in done.stdout
    systemd_host.run("systemctl", "stop", "ops-assistant-*")


def test_doctor_passes_a_working_setup(tmp_path):
    (tmp_path / "api.log").touch()
    logs = {"journal": False, "sources": {"api": {"paths": "*.log"}}}
    done = run("doctor", config=write_settings(tmp_path, logs=logs))
    assert done.returncode == 0, done.stdout
    assert "api: 1 file can be read" in done.stdout


@pytest.mark.parametrize("section", ["model", "fleet", "auth"])
def test_doctor_names_what_does_not_answer(tmp_path, section):
    url = f"http://127.0.0.1:{free_port()}"
    subject, content = {
        "model": ("model", {"name": "some-model", "base_url": url}),
        "fleet": ("servers", {"hosts": {"db-1": {"url": url}}}),
        "auth": ("openid", {"oidc": {"issuer": url}}),
    }[section]
    done = run("doctor", config=write_settings(tmp_path, **{section: content}))
    assert done.returncode == 1
    assert re.search(f"fault {subject} .*127.0.0.1", done.stdout), done.stdout


def test_doctor_notices_the_example_s_key(tmp_path):
    done = run("doctor", config=write_settings(tmp_path, auth={"hub_key": "PASTE-THE-KEY"}))
    assert "auth.hub_key is not a key" in done.stdout


_GLOB_PARTS = [
    "a",
    "b",
    ".",
    "-",
    "\\",
    "@",
    "+",
    "*",
    "?",
    "[ab]",
    "[!a]",
    "[a-b]",
    "[^a]",
    "[]a]",
]


@given(
    st.lists(st.sampled_from(_GLOB_PARTS), max_size=3).map("".join), st.text("ab.-\\^]", max_size=3)
)
def test_polkit_reads_a_glob_as_the_server_does(glob, name):
    assert bool(re.match(as_regex(glob), name)) == fnmatchcase(name, glob)


def test_the_servers_account_is_granted_services_only():
    rule = {"who": "alice", "allow": "restart", "services": ["api", "*.target", "data.mount"]}
    grant = grant_for(AccessRules(rules=[rule]), "web-1", vital=[])
    assert (grant.named, grant.wildcards) == (["api.service"], [])
