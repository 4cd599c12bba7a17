"""The journal of a real systemd host."""

import pytest

from tests.support.program import call, refusal, wait_until

pytestmark = pytest.mark.anyio

API = """
import sys
print("INFO started with 0 errors")
print('{"time":"2026-03-01T10:00:00Z","level":"info","msg":"retry failed"}')
print("2026-03-01 10:00:00,123 [INFO] retry failed")
print('ts=1772359200 level=info msg="retry failed"')
print('{"level":"error","msg":"lost INFO ","was":{"level":"info"}}')
print("listening, password=hunter2secret")
print("\\x1b[31mERROR\\x1b[0m payment declined for order 17")
print("long " + "x" * 5000 + " needle-at-the-end")
print("gave up: IOException")
print('10.0.0.9 "GET /a HTTP/1.1" 502 9')
print('{"level":50,"msg":"lost"}')
print("连接失败")
print("<2>the pump is dry")
def connect():
    raise ConnectionError("db-7 is away")
sys.stdout.flush()
connect()
"""


@pytest.fixture(scope="module")
def host(systemd_host):
    host = systemd_host
    host.write("/srv/api.py", API)
    host.write("/srv/api.log", "2026-03-01T10:00:00Z INFO written to the file, order 16\n")
    host.add_unit("api.service", "[Service]\nExecStart=/usr/bin/python3 /srv/api.py\n")
    host.add_unit("vault.service", "[Service]\nExecStart=/bin/echo ERROR vault is sealed\n")
    host.add_unit("brief.service", "[Service]\nExecStart=/usr/bin/logger -t brief last words\n")
    host.add_unit("chatty.service", "[Service]\nExecStart=/usr/bin/seq -f 'tick %%g' 900\n")
    host.run("systemctl", "start", "api", "vault", "brief", "chatty")
    for text in ("Failed with result", "vault is sealed", "last words", "tick 900"):
        wait_until(lambda text=text: text in host.run("journalctl").stdout)
    host.write_settings(logs={"sources": {"api": {"paths": "/srv/api.log"}}})
    return host


@pytest.fixture(scope="module")
async def client(host):
    async with host.stdio_client("logs") as client:
        yield client


async def texts(client, keyword, **arguments):
    found = await call(client, "search_log_by_keyword", keyword=keyword, **arguments)
    return [match["text"] for match in found["matches"]]


async def test_errors_come_from_plain_output_priorities_and_systemd(client):
    errors = await call(client, "get_recent_errors", service="api.service")

    assert {(group["pattern"], group["level"]) for group in errors["groups"]} == {
        ("gave up: IOException", "error"),
        ('<*> "GET <*>" <*>', "error"),
        ("lost", "error"),
        ("lost INFO", "error"),
        ("连接失败", "error"),
        ("the pump is dry", "critical"),
        ("payment declined for order <*>", "error"),
        ("ConnectionError: <*> is away", "error"),
        ("api.service: Main process exited, code=exited, status=<*>", "error"),
        ("api.service: Failed with result 'exit-code'.", "error"),
    }
    assert errors["total"] == 10
    assert {group["source"] for group in errors["groups"]} == {"api"}
    assert errors["coverage"] == {"read": ["journal", "api"], "gaps": []}


async def test_a_trace_is_one_record_though_each_line_is_an_entry(client):
    (trace,) = await texts(client, "in connect")

    assert trace.startswith("Traceback")
    assert trace.endswith("ConnectionError: db-7 is away")


async def test_a_name_covers_both_the_source_and_the_unit(client):
    assert await texts(client, "Order 1", service="api") == [
        "ERROR payment declined for order 17",
        "2026-03-01T10:00:00Z INFO written to the file, order 16",
    ]


async def test_a_keyword_is_found_in_harmless_lines(client):
    assert len(await texts(client, "retry failed")) == 3


async def test_a_long_message_is_found(client):
    (text,) = await texts(client, "needle-at-the-end")

    assert text.endswith("needle-at-the-end")


async def test_the_last_words_of_a_process_belong_to_its_unit(client):
    assert await texts(client, "last words", service="brief") == ["last words"]


async def test_a_limit_with_a_window_keeps_the_newest(client):
    found = await texts(client, "tick", service="chatty", since="1h", lines=2)

    assert found == ["tick 900", "tick 899"]


async def test_a_secret_is_masked_and_cannot_be_searched_for(client):
    assert await texts(client, "listening, ") == ["listening, password=[masked]"]
    assert await texts(client, "hunter2") == []


async def test_context(client):
    found = await call(client, "search_log_by_keyword", keyword="tick 450")

    around = await call(client, "get_log_context", ref=found["matches"][0]["ref"], lines=1)

    records = [*around["before"], around["record"], *around["after"]]
    assert [record["text"] for record in records] == ["tick 449", "tick 450", "tick 451"]


@pytest.mark.parametrize("service", ["apii", "a*", "--all", "+"])
async def test_an_unknown_name_lists_the_known_ones(client, service):
    assert "api, kernel" in await refusal(client, "get_recent_errors", service=service)


async def test_the_kernel_is_always_a_known_name(client):
    errors = await call(client, "get_recent_errors", service="kernel")

    assert errors["coverage"] == {"read": ["journal"], "gaps": []}


async def test_no_access_is_not_no_errors(host):
    host.run("chmod", "600", "/srv/api.log")
    async with host.stdio_client("logs", user="65534") as client:
        errors = await call(client, "get_recent_errors", service="api")

    gaps = [(gap["what"], gap["reason"]) for gap in errors["coverage"]["gaps"]]
    assert gaps == [("journal", "denied"), ("/srv/api.log", "denied")]
    assert errors["coverage"]["read"] == []


async def test_rules_limit_entries_by_their_unit(host, client):
    sealed = await call(client, "search_log_by_keyword", keyword="vault is sealed")
    ref = sealed["matches"][0]["ref"]
    host.write_settings(access={"rules": [{"who": "root", "allow": ["read"], "services": "api"}]})
    try:
        errors = await call(client, "get_recent_errors")
        listed = await call(client, "list_log_sources")
        assert {group["source"] for group in errors["groups"]} == {"api"}
        assert {source["name"] for source in listed["sources"]} == {"api"}
        assert "may not read vault" in await refusal(client, "get_log_context", ref=ref)
        await refusal(client, "get_log_context", ref=ref.replace("vault", "api"))
    finally:
        host.write_settings()
