"""Real hosts, each a process, that join real hubs."""

import json
import signal
import subprocess
from contextlib import contextmanager

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from ops_common.identity import Caller, SigningKey
from tests.support.hub import TEAM, RunningHub, of_type
from tests.support.program import OPS_ASSISTANT, run, wait_until, write_settings


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with RunningHub(tmp_path_factory.mktemp("hub"), demo=False, host_name="hub") as running:
        yield running


def invite(hub, name, *labels):
    return run("host", "invite", name, *labels, config=hub.config).stdout.strip()


def joined(hub, folder, name, *labels):
    """The settings file of a host that has joined, and whose one log holds its name."""
    folder.mkdir(exist_ok=True)
    (folder / "app.log").write_text(f"2020-01-01T00:00:00Z INFO greetings from {name}\n")
    logs = {"journal": False, "sources": {"app": {"paths": ["app.log"]}}}
    config = write_settings(folder, access=TEAM, logs=logs)
    done = run("join", hub.url, invite(hub, name, *labels), config=config)
    assert done.returncode == 0, done.stderr
    return config


@contextmanager
def dialing(config):
    command = [OPS_ASSISTANT, "mcp", "status", "logs", "--dial", f"--config={config}"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def greets(hub, name):
    results = of_type(hub.ask("alice", "/search greetings"), "tool_finished")
    return any(f"greetings from {name}" in result["output"] for result in results)


def listing(hub):
    return run("host", "list", config=hub.config).stdout


def test_a_host_joins_answers_and_is_revoked(hub, tmp_path):
    with dialing(joined(hub, tmp_path, "web-7", "role=web")):
        wait_until(lambda: greets(hub, "web-7"))
        assert "web-7\tlogs+status\trole=web" in listing(hub)
        run("host", "remove", "web-7", config=hub.config)
        wait_until(lambda: not greets(hub, "web-7"))
    assert (tmp_path / "state/membership.key").stat().st_mode & 0o077 == 0


def test_a_host_comes_back_after_the_hub_was_killed(hub, tmp_path):
    with dialing(joined(hub, tmp_path, "web-8")):
        wait_until(lambda: greets(hub, "web-8"))
        hub.stop(signal.SIGKILL)
        hub.start()
        wait_until(lambda: greets(hub, "web-8"), seconds=60)
    wait_until(lambda: "web-8\tnot connected" in listing(hub))


def test_a_token_works_once_and_only_for_its_name(hub, tmp_path):
    config, token = write_settings(tmp_path), invite(hub, "db-1")
    renamed = token.replace(":db-1:", ":db-2:")
    assert "used, expired" in run("join", hub.url, renamed, config=config).stderr
    assert run("join", hub.url, token, config=config).returncode == 0
    key = (tmp_path / "state/membership.key").read_bytes()
    assert "used, expired" in run("join", hub.url, token, config=config).stderr
    assert (tmp_path / "state/membership.key").read_bytes() == key


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["join", "http://hub.invalid", "opsj:a:b:c"], "must start with https://"),
        (["join", "https://hub.invalid", "opsj:cut"], "not a whole join token"),
        (["host", "invite", "web-1"], "already a host"),
        (["host", "invite", "web-*"], "cannot be a host's name"),
        (["host", "invite", "web-2", "role"], "Write KEY=VALUE"),
        (["host", "remove", "web-2"], "No host 'web-2' has joined"),
        (["mcp", "logs", "--dial"], "Run ops-assistant join first"),
    ],
)
def test_a_mistake_is_explained(tmp_path, arguments, message):
    assert message in run(*arguments, config=write_settings(tmp_path)).stderr


def test_one_host_cannot_pose_as_another(hub, tmp_path):
    joined(hub, tmp_path / "victim", "victim")
    state = joined(hub, tmp_path / "other", "other").parent / "state"
    key = SigningKey((state / "membership.key").read_bytes())
    hub_key = json.loads((state / "membership.json").read_text())["hub_key"]

    def dial(name, claimed):
        proof = key.vouch_for(Caller(claimed, "host"), hub_key)
        url = f"{hub.url.replace('http', 'ws')}/hosts/link?host={name}&servers=logs"
        with connect(url, additional_headers={"Authorization": f"Bearer {proof}"}, proxy=None):
            pass

    dial("other", "other")
    for claimed in ("victim", "other"):
        with pytest.raises(InvalidStatus, match="403"):
            dial("victim", claimed)


def test_a_host_that_dialled_one_replica_answers_on_another(postgres, tmp_path):
    shared = {"state_dir": str(tmp_path / "state"), "database_url": postgres.new_database()}
    for name in "ab":
        (tmp_path / name).mkdir()
    with (
        RunningHub(tmp_path / "a", demo=False, **shared) as first,
        RunningHub(tmp_path / "b", demo=False, **shared) as second,
        dialing(joined(first, tmp_path / "host", "web-9")),
    ):
        wait_until(lambda: greets(second, "web-9"))
        assert greets(first, "web-9")


def test_the_demo_reaches_no_joined_host(tmp_path):
    with RunningHub(tmp_path, demo=False, host_name="hub") as real:
        joined(real, tmp_path / "host", "web-9")
        wait_until(lambda: "web-9" in real.ask("alice", "/disk")[-1]["answer"])
    with RunningHub(tmp_path, demo=True, host_name="hub") as demo:
        assert "web-9" not in demo.ask("alice", "/disk")[-1]["answer"]
