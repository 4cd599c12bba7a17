import json

import pytest
from mcp.types import PromptReference

from tests.support.program import call, refusal, wait_until

UNITS = {
    "api": "[Unit]\nDescription=The API\n[Service]\nUser=nobody\nWorkingDirectory=/tmp\n"
    "LimitNOFILE=77\nEnvironmentFile=/etc/api.env\n"
    "ExecStart=/bin/sh -c 'echo ready password=hunter2; sleep 999' --token=hunter2\n"
    "[Install]\nAlias=backend.service",
    "looper": "[Service]\nRestart=always\nRestartSec=0\n"
    "ExecStart=/bin/sh -c 'echo boom $$$$; sleep 0.05; exit 3'",
    "crasher": "[Service]\nExecStart=/bin/sh -c 'kill -SEGV $$$$'",
    "ghost": "[Service]\nUser=nobody-here\nExecStart=/bin/true",
    "db": "[Service]\nExecStartPre=/bin/false\nExecStart=/bin/sleep 999",
    "shop": "[Unit]\nRequires=db.service\nAfter=db.service\n[Service]\nExecStart=/bin/sleep 999",
    "picky": "[Unit]\nConditionPathExists=/nowhere\n[Service]\nExecStart=/bin/sleep 999",
    "odd": "[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=/bin/sh /etc/odd.sh",
}


@pytest.fixture(scope="module")
def host(systemd_host):
    systemd_host.write("/etc/api.env", "A=1\n")
    systemd_host.write("/etc/odd.sh", r"printf '\033[31mred\033[0m \377\n%05000d\n'; sleep 0.2")
    for name, text in UNITS.items():
        systemd_host.write(f"/etc/systemd/system/{name}.service", text)
    systemd_host.add_unit("idle.service", "[Service]\nExecStart=/bin/sleep 999")
    systemd_host.run("systemctl", "enable", "api")
    systemd_host.run("systemctl", "start", *UNITS, check=False)
    wait_until(lambda: systemd_host.show("looper", "ActiveState") == "failed")
    rules = [
        {"who": "root", "allow": "read"},
        {"who": "nobody", "allow": "read", "services": "api"},
    ]
    systemd_host.write_settings(access={"rules": rules})
    return systemd_host


@pytest.fixture(scope="module")
async def client(host):
    async with host.stdio_client("service") as client:
        yield client


async def health(client, service):
    return await call(client, "check_service_health", service=service)


async def test_a_running_service_is_described_under_its_own_name(client, host):
    facts = await health(client, "backend")
    assert (facts["name"], facts["aliases"]) == ("api", ["backend.service"])
    assert (facts["healthy"], facts["findings"]) == (True, [])
    assert facts["pid"] == int(host.show("api", "MainPID"))
    assert (facts["user"], facts["working_directory"]) == ("nobody", "/tmp")
    assert facts["limits"]["open_files"] == 77
    assert "ready password=[masked]" in facts["last_log_lines"]
    assert "hunter2" not in json.dumps(facts)


@pytest.mark.parametrize(
    ("service", "words"),
    [
        ("looper", ["status 3", "start limit"]),
        ("crasher", ["SIGSEGV", "segmentation fault"]),
        ("ghost", ["217", "user"]),
        ("db", ["ExecStartPre", "status 1"]),
        ("shop", ["db", "failed"]),
        ("picky", ["ConditionPathExists=/nowhere"]),
        ("idle", ["stopped"]),
    ],
)
async def test_the_first_finding_says_why_a_service_is_down(client, service, words):
    facts = await health(client, service)
    assert not facts["healthy"]
    assert all(word in facts["findings"][0]["summary"] for word in words), facts["findings"]


async def test_log_lines_are_those_of_the_latest_run(client):
    facts = await health(client, "looper")
    assert facts["restart_count"] == 5
    assert sum(line.startswith("boom") for line in facts["last_log_lines"]) == 1


async def test_coloured_broken_and_long_log_lines_arrive_as_text(client):
    lines = (await health(client, "odd"))["last_log_lines"]
    assert "red \ufffd" in lines
    assert "0" * 499 + "…" in lines


async def test_settings_changed_since_the_start_are_named(client, host):
    host.write("/etc/api.env", "A=2\n")
    facts = await health(client, "api")
    assert [file["path"] for file in facts["changed_since_start"]] == ["/etc/api.env"]
    assert facts["healthy"]


async def test_the_list_puts_failures_first_and_holds_stopped_services(client, host):
    listing = await call(client, "list_services")
    rows = {row["name"]: row for row in listing["services"]}
    assert listing["services"][0]["state"] == "failed"
    assert rows["api"]["pid"] == int(host.show("api", "MainPID"))
    assert rows["idle"]["state"] == "stopped"
    assert not {"backend", "syslog"} & rows.keys()
    failed = await call(client, "list_services", state="failed", name="O")
    assert {"ghost", "looper"} <= {row["name"] for row in failed["services"]}
    assert failed["states"] == {"failed": failed["total"]}


@pytest.mark.parametrize("name", ["*", "ap?", "--all", "a b", "../api", "getty@", "ápi", "a\0"])
async def test_a_pattern_or_a_malformed_name_is_no_service(client, name):
    assert "There is no service" in await refusal(client, "check_service_health", service=name)


async def test_a_misspelt_name_gets_a_suggestion(client):
    assert "Did you mean looper?" in await refusal(client, "check_service_health", service="loopr")


async def test_names_come_as_a_resource_and_as_completions(client):
    resource = await client.read_resource("ops://services")
    assert "api" in [row["name"] for row in json.loads(resource.contents[0].text)["services"]]
    prompt = PromptReference(name="any")
    offered = await client.complete(prompt, {"name": "service", "value": "loo"})
    assert offered.completion.values[0] == "looper"
    assert not (await client.complete(prompt, {"name": "host", "value": ""})).completion.values


async def test_an_account_sees_only_its_services_and_learns_what_it_cannot_read(host):
    async with host.stdio_client("service", user="65534") as client:
        assert [row["name"] for row in (await call(client, "list_services"))["services"]] == ["api"]
        assert "may not read db" in await refusal(client, "check_service_health", service="db")
        assert "looper" not in await refusal(client, "check_service_health", service="loopr")
        [gap] = (await health(client, "api"))["coverage"]["gaps"]
        assert (gap["reason"], "systemd-journal" in gap["detail"]) == ("denied", True)


async def test_listed_pids_are_systemds_own_and_never_stale(client, host):
    units = {
        "lone-one@x": "ExecStart=/bin/sleep 999",
        "family": "ExecStart=/bin/sh -c 'sleep 999 & sleep 999'",
        "apart": "Slice=apart.slice\nExecStart=/bin/sleep 999",
        "preparing": "ExecStartPre=/bin/sleep 999\nExecStart=/bin/true",
    }
    for name, text in units.items():
        host.add_unit(f"{name}.service", f"[Service]\n{text}")
    host.run("systemctl", "start", "--no-block", "preparing")
    for _ in range(2):
        host.run("systemctl", "restart", *units.keys() - {"preparing"})
        rows = (await call(client, "list_services"))["services"]
        listed = {row["name"]: row["pid"] or 0 for row in rows if row["name"] in units}
        assert listed == {name: int(host.show(name, "MainPID")) for name in units}


async def test_a_running_services_log_reaches_past_a_long_trace_and_is_fresh(client, host):
    script = "seq 500; echo cause; seq -f '  at frame %g' 200; exec sleep 999"
    host.write("/etc/tracer.sh", script)
    host.add_unit("tracer.service", "[Service]\nExecStart=/bin/sh /etc/tracer.sh")
    for _ in range(2):
        host.run("systemctl", "restart", "tracer")
        own = f"_SYSTEMD_INVOCATION_ID={host.show('tracer', 'InvocationID')}"
        wait_until(lambda own=own: "frame 200" in host.run("journalctl", "-n1", own).stdout)
        health = await call(client, "check_service_health", service="tracer")
        assert health["last_log_lines"][:21] == [*map(str, range(481, 501)), "cause"]
        assert health["last_log_at"] > health["started_at"]
        host.run("journalctl", "--rotate")
