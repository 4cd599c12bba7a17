import json
import time
from datetime import UTC, datetime
from itertools import islice, product

import anyio
import psutil
import pytest

from ops_common.identity import os_account
from tests.support.program import call, wait_until

pytestmark = pytest.mark.anyio


def ago(minutes, text):
    return f"{datetime.fromtimestamp(time.time() - minutes * 60, UTC).isoformat()} {text}\n"


def sentences(count):
    """Messages that have nothing in common."""
    words = map("".join, product("ghijklmnop", repeat=4))
    return [f"{word}s {word}t {word}u" for word in islice(words, count)]


async def test_errors_are_grouped_and_compared_with_the_window_before(logs):
    logs.write(
        ago(70, "ERROR disk sdb is full")
        + ago(45, "ERROR [pool-1] timeout after 31 ms calling 10.0.0.1:80")
        + ago(29, "ERROR [pool-2] timeout after 5 ms calling 10.0.0.2:80")
        + ago(9, "ERROR disk sdb is full")
        + ago(5, "WARN slow")
        + ago(1, "ERROR [main] timeout after 7 ms calling db.example.com:80")
    )

    errors = await logs.call("get_recent_errors")

    disk, timeout = errors["groups"]
    assert (disk["pattern"], disk["count"], disk["is_new"]) == ("disk sdb is full", 1, True)
    assert (timeout["pattern"], timeout["is_new"]) == ("timeout after <*> calling <*>", False)
    assert timeout["histogram"] == [1, *[0] * 10, 1]
    assert (errors["total"], errors["bucket_seconds"]) == (3, pytest.approx(150, abs=1))


async def test_names_vary_but_outcomes_do_not(logs):
    texts = [f"login refused for user {name} today" for name in ("ann", "bob")]
    texts += [f"the backup job {outcome}" for outcome in ("started", "failed", "finished")]
    logs.write("".join(ago(1, f"INFO {text}") for text in texts))

    groups = (await logs.call("get_log_patterns"))["groups"]

    assert {group["pattern"] for group in groups} == {
        "login refused for user <*> today",
        *texts[2:],
    }


async def test_requests_are_grouped_by_status(logs):
    requests = [(1, 502, "curl/8"), (2, 502, "Mozilla/5.0 (X11)"), (3, 504, "curl/8")]
    line = '10.0.0.9 - - [14/Mar/2026:15:09:26 +0000] "GET /a/{} HTTP/1.1" {} 9 "-" "{}"\n'
    logs.write("".join(line.format(*request) for request in requests))

    groups = (await logs.call("get_log_patterns", level="error"))["groups"]

    assert [(group["pattern"], group["count"]) for group in groups] == [
        ("HTTP 502 for GET <*>", 2),
        ("HTTP 504 for GET <*>", 1),
    ]


async def test_one_fatal_line_survives_a_flood(logs):
    flood = [ago(5, f"ERROR {text}") for text in sentences(6_000)] + [ago(4, "ERROR again")] * 50
    logs.write("".join([*flood, ago(9, "FATAL the disk is gone")]))

    errors = await logs.call("get_recent_errors")

    assert [group["pattern"] for group in errors["groups"][:2]] == ["the disk is gone", "again"]
    assert (errors["total"], errors["truncated"]) == (6_051, True)
    assert len(json.dumps(errors, separators=(",", ":"))) <= 20_000


@pytest.mark.parametrize(
    ("tool", "arguments", "items"),
    [
        ("search_log_by_keyword", {"keyword": "error", "lines": 500}, "matches"),
        ("get_recent_errors", {}, "groups"),
    ],
)
async def test_pages_hold_everything_once(logs, tool, arguments, items):
    stamp = ago(1, "ERROR").strip()
    logs.write("".join(f"{stamp} {text}\r\n" for text in sentences(300)))
    refs, cursor = [], ""

    while cursor is not None:
        page = await logs.call(tool, cursor=cursor, **arguments)
        refs += [item["ref"] for item in page[items]]
        cursor = page["next_cursor"]
        assert page["truncated"] == (cursor is not None)

    assert len(refs) == len(set(refs)) == 300


async def test_a_limit_keeps_the_crash_at_the_end(logs):
    logs.write(ago(2, "INFO app starting") * 200 + ago(1, "FATAL app died"))

    found = await logs.search("app", lines=100)

    assert found["matches"][0]["level"] == "critical"
    assert (found["total"], found["total_is_exact"], found["truncated"]) == (201, True, True)


async def test_filters(logs):
    logs.write(ago(90, "ERROR a.c") + ago(50, "WARN abc") + ago(10, "INFO a.c"))

    assert await logs.found("A.C", "level") == ["info", "error"]
    assert await logs.found("a.c$", "level", regex=True, level="WARN") == ["warning", "error"]
    assert await logs.found("a", "level", since="1h", until="30 minutes") == ["warning"]
    assert await logs.found("(warn|info) [[:alpha:]]b", "level", regex=True) == ["warning"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"since": "lately"}, "15m"),
        ({"since": "1h", "until": "2h"}, "Swap"),
        ({"level": "loud"}, "warning"),
        ({"keyword": "(a", "regex": True}, "RE2"),
        ({"keyword": " "}, "blank"),
        ({"cursor": "x"}, "next_cursor"),
    ],
)
async def test_bad_arguments(logs, arguments, advice):
    assert advice in await logs.refusal("search_log_by_keyword", **{"keyword": "a"} | arguments)


async def test_a_pattern_cannot_stall_a_search(logs):
    logs.write(ago(1, "a" * 100_000 + "!"))

    assert await logs.found("(a+)+$", regex=True) == []


@pytest.mark.parametrize(
    ("keyword", "regex"),
    [("hunter", False), ("password=h", False), ("password=[a-m]", True), ("hunter|mask", True)],
)
async def test_a_search_says_nothing_about_a_secret(logs, keyword, regex):
    logs.write(ago(1, "ERROR login password=hunter2"))

    assert (await logs.search(keyword, regex=regex))["total"] == 0
    assert (await logs.search("password=[masked]"))["total"] == 1
    assert "hunter" not in json.dumps(await logs.call("get_recent_errors"))


async def test_context_outlives_a_rename_but_not_an_overwrite(logs):
    path = logs.write("".join(ago(1, f"INFO step {n}.") for n in range(9)))
    (ref,) = await logs.found("step 4.", "ref")
    rotated = path.rename(path.with_suffix(".log.1"))

    around = await logs.call("get_log_context", ref=ref, lines=2)

    assert [record["text"][-2] for record in around["before"] + around["after"]] == [*"2356"]
    rotated.write_text(rotated.read_text().replace("step", "stop"))
    assert "Search for it again" in await logs.refusal("get_log_context", ref=ref)
    assert "not a ref" in await logs.refusal("get_log_context", ref=str(rotated))


async def test_rules_limit_what_is_read(logs):
    logs.write(ago(1, "ERROR x"))
    logs.settings["logs"]["sources"]["vault"] = {"paths": str(logs.write(ago(2, "x"), "v.log"))}
    _, ref = await logs.found("x", "ref")
    rule = {"who": [os_account()], "allow": ["read"], "services": ["app"]}
    logs.settings["access"] = {"rules": [rule]}

    assert await logs.found("x", "source") == ["app"]
    assert "may not read vault" in await logs.refusal("get_recent_errors", service="vault.service")
    assert "may not read vault" in await logs.refusal("get_log_context", ref=ref)
    await logs.refusal("get_log_context", ref=ref.replace("vault", "app"))
    async with logs.connect() as client:
        listed = json.loads((await client.read_resource("ops://logs/sources")).contents[0].text)
    assert [source["name"] for source in listed["sources"]] == ["app"]


@pytest.fixture
def long_search(logs):
    logs.write(ago(1, "INFO x 1") * 2_000_000)
    return logs


async def test_a_search_that_runs_out_of_time_says_so(long_search):
    long_search.settings["logs"]["time_budget_seconds"] = 0.3

    found = await long_search.call("get_log_patterns")

    assert (found["total_is_exact"], found["truncated"]) == (False, True)
    assert [gap["reason"] for gap in found["coverage"]["gaps"]] == ["timeout"]


async def test_a_long_search_reports_progress_blocks_nothing_and_can_be_cancelled(long_search):
    def is_open():
        return any(file.path.endswith("app.log") for file in psutil.Process().open_files())

    progressed = anyio.Event()

    async def on_progress(*_):
        progressed.set()

    async with long_search.connect() as client, anyio.create_task_group() as tasks:
        tasks.start_soon(
            lambda: client.call_tool("get_log_patterns", {}, progress_callback=on_progress)
        )
        await progressed.wait()
        assert (await call(client, "list_log_sources"))["sources"]
        assert is_open()
        tasks.cancel_scope.cancel()

    wait_until(lambda: not is_open(), seconds=10)


async def test_the_tool_list_is_small(logs):
    async with logs.connect() as client:
        tools = (await client.list_tools()).tools

    shown = [[tool.name, tool.description, tool.input_schema] for tool in tools]
    assert len(json.dumps(shown, separators=(",", ":"))) <= 4_000
