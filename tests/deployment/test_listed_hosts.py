"""A hub uses servers that it did not start."""

import json
from contextlib import ExitStack, asynccontextmanager

import pytest

from ops_assistant.agent.tools import Invocation
from ops_assistant.fleet.fleet import Fleet
from ops_assistant.fleet.listed import listed_connections
from ops_common.access import Access
from ops_common.errors import UserError
from ops_common.identity import Caller, SigningKey
from ops_common.settings import load_settings
from tests.support.certificates import loopback_certificate
from tests.support.http_server import serving
from tests.support.program import OPS_ASSISTANT, free_port, write_settings

HUB = SigningKey(b"h" * 32)
ACCESS = {"rules": [{"who": ["alice"], "allow": ["read"]}]}


@pytest.fixture(scope="module")
def host_config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    return write_settings(folder, host_name="db-1", auth={"hub_key": HUB.public}, access=ACCESS)


@asynccontextmanager
async def fleet_of(folder, host, key=HUB):
    settings = load_settings(write_settings(folder, fleet={"hosts": {"db-1": host}}, access=ACCESS))
    fleet = Fleet(listed_connections(settings.fleet.hosts, key), key, Access(settings))
    async with fleet.running():
        yield fleet


async def memory(fleet, user="alice"):
    return await fleet.invoke(Invocation(Caller(user, "web"), "get_memory_info", {}))


async def assert_the_host_decides(fleet):
    assert json.loads((await memory(fleet)).output)["total_bytes"] > 0
    assert "mallory may not read db-1" in (await memory(fleet, "mallory")).output


async def test_by_command(tmp_path, host_config):
    command = f"{OPS_ASSISTANT} mcp status --config {host_config}"
    async with fleet_of(tmp_path, {"command": command}) as fleet:
        await assert_the_host_decides(fleet)


async def test_by_url_over_tls(tmp_path, host_config):
    certificate = loopback_certificate(tmp_path)
    with serving(host_config, "status", f"--tls-cert={certificate}") as plain:
        host = {"url": plain.replace("http:", "https:"), "ca_file": certificate.name}
        async with fleet_of(tmp_path, host) as fleet:
            await assert_the_host_decides(fleet)
        for fault, key, advice in (
            ({"ca_file": None}, HUB, "certificate verify failed"),
            ({"ca_file": "missing.pem"}, HUB, "missing.pem cannot be used"),
            ({}, SigningKey(b"x" * 32), r"set host_name to db-1 and auth\.hub_key to"),
        ):
            async with fleet_of(tmp_path, host | fault, key) as fleet:
                with pytest.raises(UserError, match=advice):
                    await fleet.connections[0].client()


async def test_a_restarted_server_is_used_again(tmp_path, host_config):
    port = free_port()
    with ExitStack() as first:
        url = first.enter_context(serving(host_config, "status", port=port))
        async with fleet_of(tmp_path, {"url": url}) as fleet:
            assert (await memory(fleet)).ok
            first.close()
            with serving(host_config, "status", port=port):
                assert (await memory(fleet)).ok
            assert "Cannot reach" in (await memory(fleet)).output


@pytest.mark.parametrize(
    ("host", "advice"),
    [
        ({"url": "http://db-1:291/mcp"}, "use an https:// address"),
        ({}, "give either url or command"),
        ({"url": "https://db-1/mcp", "command": "ssh db-1"}, "give either url or command"),
    ],
)
def test_a_bad_entry_is_explained(tmp_path, host, advice):
    with pytest.raises(UserError, match=advice):
        load_settings(write_settings(tmp_path, fleet={"hosts": {"db-1": host}}))
