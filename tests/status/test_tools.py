"""The tools over stdio, against this machine's real figures."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from ops_common.identity import os_account
from tests.support.program import call, refusal, stdio_client, wait_until, write_settings

SPIN = "print('ready')\nwhile True: pass"
SLEEP = "print('ready'); import time; time.sleep(600)"


async def test_the_first_reading_sees_a_busy_loop(tmp_path, start_python):
    spinner = start_python(SPIN)
    async with stdio_client(write_settings(tmp_path), "status") as client:
        usage = await call(client, "get_cpu_usage")
        info = await call(client, "get_process_info", pid=spinner.pid)
    assert usage["percent"] >= 80 / usage["cores"]
    assert len(usage["per_core_percent"]) == usage["cores"]
    assert info["cpu_percent"] > 3


async def test_a_process_newer_than_the_last_sample_has_its_cpu_counted(status, start_python):
    spinner = start_python("import time\nwhile time.process_time() < 0.1: pass\n" + SPIN, "newborn")
    (process,) = (await call(status, "list_processes", name="newborn"))["processes"]
    assert process["pid"] == spinner.pid
    assert 3 < process["cpu_percent"] <= 100


async def test_memory_agrees_with_the_kernel(status):
    memory = await call(status, "get_memory_info")
    assert memory["machine_total_bytes"] == psutil.virtual_memory().total
    assert memory["used_bytes"] + memory["available_bytes"] == memory["total_bytes"]


async def test_disks_agree_with_df(status):
    (root,) = (await call(status, "get_disk_usage", path="/"))["filesystems"]
    output = subprocess.check_output(["df", "-B1", "--output=size,pcent", "/"], text=True)
    total, percent = output.replace("%", "").split()[-2:]
    assert root["total_bytes"] == int(total)
    assert root["percent"] == pytest.approx(int(percent), abs=1)


async def test_a_missing_path_is_described_by_the_folder_above(status, tmp_path):
    tmp_path.chmod(0o750)
    facts = (await call(status, "get_disk_usage", path=f"{tmp_path}/a/b"))["path"]
    assert (facts["path"], facts["exists"], facts["mode"]) == (str(tmp_path), False, "drwxr-x---")
    assert facts["owner"] == os_account()


async def test_processes_sort_by_memory_and_fit_the_budget(status):
    result = await status.call_tool("list_processes", {"sort_by": "memory", "limit": 500})
    sizes = [process["memory_bytes"] for process in result.structured_content["processes"]]
    assert sizes == sorted(sizes, reverse=True)
    assert len(result.content[0].text.encode()) <= 20_000


async def test_a_secret_in_a_command_is_neither_shown_nor_searchable(status, start_python):
    child = start_python(SLEEP, "--password=hunter2-xyzzy")
    assert "hunter2" not in json.dumps(await call(status, "get_process_info", pid=child.pid))
    assert (await call(status, "list_processes", name="hunter2-xyzzy"))["total"] == 0


async def test_odd_bytes_in_a_name_or_command_stay_readable(status, start_python):
    rename = r"open('/proc/self/comm', 'wb').write(b'a) R (\xff b'); "
    child = start_python(rename + SLEEP, os.fsdecode(b"caf\xe9"))
    info = await call(status, "get_process_info", pid=child.pid)
    assert (info["name"], info["parent_pid"]) == ("a) R (\ufffd b", os.getpid())
    assert "caf\ufffd" in info["command"]


async def test_a_zombie_is_listed(status, start_python):
    child = start_python("print('done')")
    wait_until(lambda: psutil.Process(child.pid).status() == psutil.STATUS_ZOMBIE)
    assert (await call(status, "get_process_info", pid=child.pid))["state"] == "zombie"


async def test_a_supervisord_program_is_named_as_the_unit(status, start_python):
    names = {"SUPERVISOR_GROUP_NAME": "workers", "SUPERVISOR_PROCESS_NAME": "mail"}
    child = start_python(SLEEP, env=names)
    assert (await call(status, "get_process_info", pid=child.pid))["unit"] == "workers:mail"


async def test_a_process_shows_what_it_holds_open(status, start_python, tmp_path):
    script = (
        "import os, resource, socket, sys\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))\n"
        "gone = open(sys.argv[1], 'wb', 0); gone.write(bytes(1 << 20)); os.remove(sys.argv[1])\n"
        "server = socket.create_server(('127.0.0.1', 0))\n"
        "client = socket.create_connection(server.getsockname())\n"
        "leaked = server.accept(); client.close()\n"
        "copies = [open(sys.executable) for _ in range(31)]\n"
    )
    child = start_python(script + SLEEP, tmp_path / "gone.log")
    info = await call(status, "get_process_info", pid=child.pid)
    assert (info["descriptors"], info["descriptor_limit"]) == (37, 40)
    assert info["open"]["tcp_connections"] == {"listen": 1, "close_wait": 1}
    deleted = info["open"]["deleted_files"][0]
    assert (deleted["path"], deleted["size_bytes"]) == (f"{tmp_path}/gone.log", 1 << 20)

    findings = (await call(status, "get_host_overview"))["findings"]
    (finding,) = [each for each in findings if f"pid {child.pid}," in each["summary"]]
    assert f"limit of 40, mostly copies of {os.path.realpath(sys.executable)}" in finding["summary"]


async def test_a_port_has_its_owner_and_accept_queue(status):
    with socket.create_server(("127.0.0.1", 0), backlog=7) as server, ExitStack() as clients:
        for _ in range(3):
            clients.enter_context(socket.create_connection(server.getsockname()))
        port = server.getsockname()[1]
        (listener,) = (await call(status, "get_network_info", port=port))["listeners"]
    assert (listener["address"], listener["owner"]["pid"]) == ("127.0.0.1", os.getpid())
    assert (listener["accept_queue"], listener["accept_queue_limit"]) == (3, 7)
    assert (await call(status, "get_network_info", port=port))["listeners"] == []


async def test_a_udp_port_is_listed(status):
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        listeners = (await call(status, "get_network_info"))["listeners"]
        assert ("udp", server.getsockname()[1]) in [
            (it["protocol"], it["port"]) for it in listeners
        ]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("get_process_info", {"pid": 2**40}, "No process 1099511627776"),
        ("get_disk_usage", {"path": "var/log"}, "not an absolute path"),
        ("get_disk_usage", {"path": "/a\0b"}, "not an absolute path"),
        ("list_processes", {"sort_by": "age"}, "'cpu', 'memory'"),
        ("get_metric_history", {"metric": "cpu", "minutes": 5000}, "1440"),
    ],
)
async def test_bad_input_is_explained(status, tool, arguments, message):
    assert message in await refusal(status, tool, **arguments)


async def test_a_reader_of_one_service_sees_no_other_command_line(tmp_path):
    rules = [{"who": [os_account()], "allow": ["read"], "services": ["api"]}]
    async with stdio_client(write_settings(tmp_path, access={"rules": rules}), "status") as client:
        info = await call(client, "get_process_info", pid=os.getpid())
    assert info["command"] is None
    assert ("command lines", "denied") in [
        (g["what"], g["reason"]) for g in info["coverage"]["gaps"]
    ]


async def test_the_resource_and_prompts(status):
    resource = await status.read_resource("ops://host/current-metrics")
    assert json.loads(resource.contents[0].text)["host"] == "web-1"
    prompt = await status.get_prompt("investigate_service", {"service": "api"})
    assert "'api'" in prompt.messages[0].content.text
    assert "get_host_overview" in (await status.get_prompt("triage_host")).messages[0].content.text


async def test_the_tool_definitions_are_small(status):
    tools = (await status.list_tools()).tools
    assert len(json.dumps([[it.name, it.description, it.input_schema] for it in tools])) < 3200
