import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

pytestmark = pytest.mark.anyio

SAMPLES = re.findall(
    r"== (.+): (\w+)\n((?:(?!== ).*\n)+)", Path(__file__).with_name("samples.txt").read_text()
)


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


@pytest.mark.parametrize(("level", "record"), [pytest.param(*s[1:], id=s[0]) for s in SAMPLES])
async def test_time_level_and_extent_of_a_record(logs, level, record):
    logs.write(record * 2, written=at("2026-03-14T16:00"))

    async with logs.connect() as client:
        found = await client.call_tool("search_log_by_keyword", {"keyword": ".", "regex": True})
        grouped = await client.call_tool("get_log_patterns", {"level": level})

    matches = found.structured_content["matches"]
    assert [(match["time"][:19], match["level"]) for match in matches] == [
        ("2026-03-14T15:09:26", level)
    ] * 2
    assert matches[0]["text"].count("\n") == record.count("\n") - 1
    assert [group["count"] for group in grouped.structured_content["groups"]] == [2]
    assert not found.structured_content["coverage"]["gaps"]


async def test_offsets_decide_the_order(logs):
    logs.write("2026-03-14T14:22:02Z x second\n2026-03-14T17:22:01+03:00 x first\n")

    assert await logs.found("x", "time") == ["2026-03-14T14:22:02Z", "2026-03-14T14:22:01Z"]


@pytest.mark.parametrize(
    ("days", "written", "dates"),
    [
        (("Feb  1", "Jan 31"), "2026-02-02", ["2026-02-01", "2026-01-31"]),
        (("Dec 31", "Jan  1"), "2026-01-02", ["2026-01-01", "2025-12-31"]),
        (("Feb 29",), "2026-03-02", ["2024-02-29"]),
    ],
)
async def test_a_date_with_no_year(logs, days, written, dates):
    logs.write("".join(f"{day} 10:00:00 h app: x\n" for day in days), written=at(written))

    assert [time[:10] for time in await logs.found("x", "time")] == dates


async def test_the_hour_that_autumn_repeats(logs):
    logs.source["timezone"] = "Europe/Berlin"
    logs.write("".join(f"2025-10-26 {t}:00 x\n" for t in ("02:10", "02:50", "02:20", "03:05")))

    times = [time[11:16] for time in await logs.found("x", "time")]

    assert times == ["02:05", "01:20", "00:50", "00:10"]


async def test_a_date_with_two_readings(logs):
    logs.write("01/02/2026 10:00:00 x\n", written=at("2026-02-01T11:00"))
    assert await logs.found("x", "time") == ["2026-02-01T10:00:00Z"]

    logs.write("01/02/2026 10:00:00 x\n", written=at("2026-06-01"))
    (gap,) = (await logs.search("x"))["coverage"]["gaps"]
    assert "day/month/year" in gap["detail"]


async def test_a_file_with_no_times_is_searched_and_says_so(logs):
    logs.write("ready\nERROR:root:lost order 1234567890\nserving\nserving\n")

    errors = await logs.call("get_recent_errors")

    (group,) = errors["groups"]
    assert (group["sample"], group["last_seen"]) == ("ERROR:root:lost order 1234567890", None)
    assert "times cannot be read" in errors["coverage"]["gaps"][0]["detail"]


async def test_a_crash_after_a_harmless_line_is_an_error_at_the_time_of_the_restart(logs):
    trace = 'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 1'
    logs.write(f"2026-03-14 10:00:00 INFO ready\n{trace}\n2026-03-14 15:00:00 INFO starting\n")

    (group,) = (await logs.call("get_log_patterns", level="error"))["groups"]

    assert (group["sample"], group["last_seen"]) == (trace, "2026-03-14T15:00:00Z")


@pytest.mark.parametrize(
    ("encoding", "save"),
    [
        ("utf-8", lambda text: text.replace("\n", "\r\n").encode()),
        ("utf-8", lambda text: text.encode("utf-8-sig")),
        ("utf-8", lambda text: text.rstrip().encode()),
        ("utf-8", lambda text: text.replace("ERROR", "\x1b[1;31mERROR\x1b[0m").encode()),
        ("utf-8", lambda text: b"\0" * 2_000_000 + text.encode()),
        ("utf-8", lambda text: b"2026-03-14 09:00:00 INFO \xff\xfe\n" + text.encode()),
        ("utf-16", lambda text: text.encode("utf-16")),
        ("gbk", lambda text: text.encode("gbk")),
    ],
)
async def test_however_a_file_is_saved(logs, encoding, save):
    line = "2026-03-14 10:00:00 ERROR Ошибка 数据库"
    logs.source["encoding"] = encoding
    logs.write(save(line + "\n"))

    (match,) = (await logs.search("error ошибка"))["matches"]

    assert (match["text"], match["level"]) == (line, "error")
    assert (await logs.call("get_log_context", ref=match["ref"]))["record"] == match


async def test_a_stray_time_in_a_log_of_none_claims_no_other_line(logs):
    logs.write("tick\n" * 200 + "2026-03-14 10:00:00 INFO tock\nthe needle\n" + "tick\n" * 200)

    (match,) = (await logs.search("needle"))["matches"]

    assert (await logs.call("get_log_context", ref=match["ref"]))["record"]["text"] == "the needle"


async def test_lines_that_end_with_cr_alone(logs):
    logs.write("2026-03-14 10:00:00 ERROR x\r\tat a.B(B.java:1)\r2026-03-14 10:00:01 INFO x\r")

    assert await logs.found("x") == [
        "2026-03-14 10:00:01 INFO x",
        "2026-03-14 10:00:00 ERROR x\n\tat a.B(B.java:1)",
    ]


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\u2009"])
@pytest.mark.parametrize(
    "stamp", ["2026-03-14 16:09:26 +0100", "Mar 14, 2026 3:09:26 PM", "14 Mar 2026 10:09:26 EST"]
)
async def test_a_locales_spaces_in_a_stamp(logs, stamp, space):
    logs.write(f"{stamp} ".replace(" ", space) + "ERROR x\n")

    (match,) = (await logs.search("x"))["matches"]

    assert (match["time"], match["level"]) == ("2026-03-14T15:09:26Z", "error")


async def test_a_keyword_is_found_in_its_json_spelling(logs):
    logs.write('{"time": "2026-03-14T10:00:00Z", "msg": "\\u6570\\u636e \\"a\\""}\n')

    assert (await logs.search('数据 "a"'))["total"] == 1
