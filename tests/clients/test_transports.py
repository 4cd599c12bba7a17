"""Each server stands alone, on both transports, for new and older clients."""

import pytest

from ops_common.identity import os_account
from tests.support.http_server import http_client, personal_token, serving
from tests.support.program import call, stdio_client, write_settings

MODERN, LEGACY = "2026-07-28", "2025-11-25"
MODES = {MODERN: MODERN, LEGACY: "legacy"}
CALLS = {
    "status": ("get_memory_info", {}, lambda result: result["total_bytes"] > 0),
    "logs": ("search_log_by_keyword", {"keyword": "refused"}, lambda result: result["total"] == 1),
    "service": ("check_service_health", {"service": "api"}, lambda result: result["healthy"]),
}


@pytest.fixture(scope="module")
def config(stage, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    (folder / "api.log").write_text("2026-01-01T03:00:00Z ERROR connection refused\n")
    logs = {"journal": False, "sources": {"api": {"paths": ["api.log"]}}}
    return write_settings(folder, logs=logs, services=stage.manager)


@pytest.fixture(scope="module")
def token(config):
    return personal_token(config, os_account())


async def assert_it_answers(connection, server, version):
    tool, arguments, is_right = CALLS[server]
    async with connection as client:
        assert client.protocol_version == version
        listed = {each.name for each in (await client.list_tools()).tools}
        assert listed & {tool for tool, *_ in CALLS.values()} == {tool}
        assert is_right(await call(client, tool, **arguments))


@pytest.mark.parametrize("server", CALLS)
async def test_on_stdio(config, server):
    for version, mode in MODES.items():
        await assert_it_answers(stdio_client(config, server, mode=mode), server, version)


@pytest.mark.parametrize("server", CALLS)
async def test_on_streamable_http(config, token, server):
    with serving(config, server) as url:
        for version, mode in MODES.items():
            await assert_it_answers(http_client(url, token, mode=mode), server, version)
