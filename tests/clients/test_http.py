import os
import socket
import subprocess
import sys

import httpx2
import pytest

from ops_common.identity import Caller, SigningKey
from tests.support.http_server import http_client, personal_token, serving
from tests.support.openid import running_issuer
from tests.support.program import OPS_ASSISTANT, call, refusal, run, write_settings

HUB = SigningKey(b"h" * 32)
PUBLIC = "https://ops.example/web-1/mcp"


@pytest.fixture(scope="module")
def issuer():
    with running_issuer() as running:
        yield running


@pytest.fixture(scope="module")
def config(tmp_path_factory, issuer):
    return write_settings(
        tmp_path_factory.mktemp("http"),
        auth={"hub_key": HUB.public, "oidc": {"issuer": issuer.url}},
        access={"rules": [{"who": ["alice", "group:sre"], "allow": ["read"]}]},
    )


@pytest.fixture(scope="module")
def url(config):
    with serving(config, "status", f"--public-url={PUBLIC}") as address:
        yield address


def post(url, token=None, **headers):
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    return httpx2.post(url, json=request, headers=headers, timeout=60)


def test_a_request_with_no_token_is_told_where_to_get_one(url, issuer):
    path = "/.well-known/oauth-protected-resource/web-1/mcp"
    answer = post(url)
    assert answer.status_code == 401
    assert f'resource_metadata="https://ops.example{path}"' in answer.headers["www-authenticate"]
    metadata = httpx2.get(url.removesuffix("/mcp") + path).json()
    assert (metadata["resource"], metadata["authorization_servers"]) == (PUBLIC, [issuer.url])


async def test_each_kind_of_token_names_its_user(url, config, issuer):
    for token in (
        personal_token(config, "alice"),
        HUB.vouch_for(Caller("alice", "web"), "web-1"),
        issuer.token(aud=PUBLIC, groups=["sre"]),
    ):
        async with http_client(url, token) as client:
            assert (await call(client, "get_memory_info"))["total_bytes"] > 0


async def test_an_openid_name_gets_no_local_account_s_rights(url, issuer):
    async with http_client(url, issuer.token(aud=PUBLIC, email="alice")) as client:
        assert "oidc:alice may not read" in await refusal(client, "get_memory_info")


def test_other_tokens_are_refused(url, issuer):
    for token in (
        "opsa_unknown",
        "not.a.token",
        issuer.token(aud="https://ops.example/db-1/mcp"),
        issuer.token(aud=PUBLIC, exp=1),
        issuer.token(aud="web-1", iss=None, via="web", groups=[]),
        HUB.vouch_for(Caller("alice", "web"), "db-1"),
    ):
        assert post(url, token).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "ops.example", "Origin": "https://ops.example"}, 200),
        ({"Host": "other.example"}, 421),
        ({"Origin": "https://other.example"}, 403),
    ],
)
def test_only_its_own_names_are_served(url, issuer, headers, status):
    assert post(url, issuer.token(aud=PUBLIC), **headers).status_code == status


@pytest.mark.parametrize("command", ["mcp status --http=0.0.0.0:8770", "serve"])
def test_plain_http_is_refused_off_loopback(systemd_host, command):
    systemd_host.write_settings(web={"address": "0.0.0.0", "public_url": "http://ops.example"})
    done = systemd_host.run(OPS_ASSISTANT, *command.split(), check=False)
    assert done.returncode == 1
    assert "tokens need TLS" in done.stderr


@pytest.mark.parametrize(
    ("option", "advice"),
    [
        ("--public-url=http://ops.example/mcp", "must be an https:// address"),
        (f"--tls-cert={__file__}", "as PEM files"),
        ("--http=8770:", "use ADDRESS:PORT"),
    ],
)
def test_bad_options_are_explained(config, option, advice):
    assert advice in run("mcp", "status", "--http=127.0.0.1:0", option, config=config).stderr


def test_it_reports_readiness_and_then_life(config):
    address = str(config.with_name("notify"))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address)
        systemd.settimeout(60)
        with serving(config, "status", env=os.environ | {"NOTIFY_SOCKET": address}):
            assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", *[b"WATCHDOG=1"] * 2]


def test_a_server_imports_no_hub_code():
    script = "import sys, ops_assistant.cli.mcp, ops_common.http; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"fastapi", "openai", "sqlalchemy", "ops_assistant.hub"} & set(loaded)
