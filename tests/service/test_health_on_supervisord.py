import subprocess
import sys

import pytest

from ops_assistant.demo.supervisord import private_supervisord
from ops_common.errors import UserError
from ops_common.settings.services import ServiceSettings
from ops_service_mgmt.managers.supervisor import Supervisor
from tests.support.program import call, free_port, refusal, stdio_client, wait_until, write_settings

PROGRAMS = {
    "api": ["sh", "-c", r"printf '\033[1mup\033[0m token=hunter2\n'; exec sleep 999"],
    "broken": ["sh", "-c", "echo no such table; exit 1"],
}
GUARDED = """
[supervisord]
nodaemon = true
childlogdir = .
[inet_http_server]
port = 127.0.0.1:{port}
username = ops
password = p@ss word
[rpcinterface:supervisor]
supervisor.rpcinterface_factory = supervisor.rpcinterface:make_main_rpcinterface
[program:api]
command = sh -c "touch up; exec sleep 999"
[group:shop]
programs = api
"""


@pytest.fixture(scope="module")
async def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("supervisord")
    with private_supervisord(folder, PROGRAMS, startretries="0") as url:
        units = {"api": {"health_url": f"tcp://127.0.0.1:{free_port()}"}}
        services = {"manager": "supervisor", "supervisor_url": url, "units": units}
        async with stdio_client(write_settings(folder, services=services), "service") as client:
            while (await call(client, "list_services"))["states"] != {"failed": 1, "running": 1}:
                pass
            yield client


async def test_a_running_program_whose_probe_fails_is_not_healthy(client):
    facts = await call(client, "check_service_health", service="api")
    assert (facts["state"], facts["healthy"]) == ("running", False)
    assert "connection refused" in facts["findings"][0]["summary"]
    assert facts["last_log_lines"] == ["up token=[masked]"]
    assert "hunter2" not in facts["command"]


async def test_a_program_that_cannot_start_shows_its_last_lines(client):
    facts = await call(client, "check_service_health", service="broken")
    assert facts["start_limit"]["hit"]
    assert "no such table" in facts["findings"][0]["evidence"]


@pytest.mark.parametrize("name", ["api:*", "api:", "all", "*"])
async def test_a_group_is_no_service(client, name):
    assert "There is no service" in await refusal(client, "check_service_health", service=name)


@pytest.mark.parametrize("manager", ["systemd", "supervisor"])
async def test_without_its_manager_the_server_starts_and_says_what_is_wrong(tmp_path, manager):
    services = {"manager": manager, "supervisor_url": f"unix://{tmp_path}/none"}
    client = stdio_client(write_settings(tmp_path, services=services), "service")
    client.server.env = {"DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={tmp_path}/none"}
    async with client:
        assert f"Cannot reach {manager}" in await refusal(client, "list_services")


async def test_a_supervisord_with_a_password_and_a_group_is_reached_over_tcp(tmp_path):
    port = free_port()
    (tmp_path / "supervisord.conf").write_text(GUARDED.format(port=port))
    services = {"manager": "supervisor", "supervisor_url": f"http://127.0.0.1:{port}"}
    command = [sys.executable, "-m", "supervisor.supervisord", "-c", "supervisord.conf"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as daemon:
        try:
            wait_until((tmp_path / "up").exists)
            with pytest.raises(UserError, match=r"401.*supervisor_login"):
                await Supervisor(ServiceSettings(**services)).services()
            manager = Supervisor(ServiceSettings(**services, supervisor_login="ops:p@ss word"))
            old = await manager.describe("shop:api")
            await manager.act(old, "restart")
            assert (await manager.describe("shop:api")).pid not in (None, old.pid)
        finally:
            daemon.terminate()
