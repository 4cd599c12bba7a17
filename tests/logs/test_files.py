import bz2
import gzip
import lzma
import os
from contextlib import ExitStack
from importlib import import_module

import pytest

from ops_common.settings.logs import LogSource
from ops_logs.content import DECOMPRESSORS
from ops_logs.sources import SourceFiles, well_known_sources

pytestmark = pytest.mark.anyio


def line(day, text="ERROR x"):
    return f"2026-03-{day:02} 10:00:00 {text}\n".encode()


def reasons(result):
    return [gap["reason"] for gap in result["coverage"]["gaps"]]


async def test_rotated_siblings_are_merged_by_time(logs):
    zstd = import_module(DECOMPRESSORS[".zst"])
    logs.write(line(9))
    logs.write(line(8), "app.log.1")
    logs.write(gzip.compress(line(7)), "app.log.2.gz")
    logs.write(zstd.compress(line(6)), "app.log-20260306.zst")
    logs.write(lzma.compress(line(5)), "app.log.2026-03-05.xz")
    logs.write(bz2.compress(line(4)), "app-2026-03-04.1.log.bz2")
    logs.write(line(3), "app.log.key")
    logs.write(line(2), "app-admin.log")

    assert [int(time[8:10]) for time in await logs.found("x", "time")] == [9, 8, 7, 6, 5, 4]


async def test_a_rotation_under_way_counts_nothing_twice(logs):
    logs.write(line(9))
    logs.write(line(9), "app.log.1")
    logs.write(line(8), "app.log.2")
    logs.write(gzip.compress(line(8)), "app.log.2.gz")
    (logs.folder / "app.log.3").symlink_to("app.log.2")

    assert (await logs.search("x"))["total"] == 2


@pytest.mark.parametrize("change", ["rename", "grow", "truncate"])
def test_a_file_that_changes_during_a_search(logs, change):
    path = logs.write(line(9) * 30_000)
    with ExitStack() as closing:
        (file,) = SourceFiles("app", LogSource(paths=(path,)), closing).files
        blocks = file.records(None)
        count = len(next(blocks)[0])
        if change == "rename":
            path.rename(path.with_suffix(".log.1"))
        with path.open("wb" if change == "truncate" else "ab") as writer:
            writer.write(line(10))
        count += sum(len(records) for records, _ in blocks)

    assert (count == 30_000) == (change != "truncate") == (file.content.damage is None)


async def test_a_damaged_archive_is_read_up_to_the_damage(logs):
    whole = gzip.compress(b"".join(line(9, f"ERROR x {n}") for n in range(20_000)))
    logs.write(whole[: len(whole) // 2], "app.log.1.gz")

    found = await logs.search("x 17")

    assert found["total"] >= 111
    assert reasons(found) == ["partial"]


async def test_links_that_lead_out_and_special_files_are_not_read(logs, tmp_path):
    (tmp_path / "private").write_bytes(line(9))
    (logs.folder / "app.log").symlink_to(tmp_path / "private")
    os.mkfifo(logs.folder / "app.log.1")

    found = await logs.search("x")

    assert (found["total"], sorted(reasons(found))) == (0, ["denied", "unreadable"])
    assert found["coverage"]["read"] == []


async def test_a_missing_source_is_not_no_errors(logs):
    assert reasons(await logs.call("get_recent_errors")) == ["missing"]


async def test_a_path_is_not_a_name(logs):
    path = logs.write(line(9))

    assert "Known names: app" in await logs.refusal("get_recent_errors", service=str(path))


async def test_a_sparse_hole(logs):
    with (logs.folder / "app.log").open("wb") as file:
        file.seek(500_000_000)
        file.write(line(9))

    (match,) = (await logs.search("x"))["matches"]

    assert match["time"] == "2026-03-09T10:00:00Z"
    assert (await logs.call("get_log_context", ref=match["ref"]))["record"] == match


async def test_the_format_is_learnt_past_a_hole_that_was_copied(logs):
    logs.write(b"\0" * 3_000_000 + b"14.03.2026 10:00:00 ERROR x\n" * 2)

    assert await logs.found("x", "time") == ["2026-03-14T10:00:00Z"] * 2


async def test_a_huge_line(logs):
    logs.write(line(7) + line(8, f"ERROR {'a ' * 1_500_000}needle{' b' * 1_500_000}") + line(9))

    (text,) = await logs.found("needle")

    assert "a needle b" in text
    assert (await logs.call("get_log_patterns", level="error"))["total"] == 3


def test_well_known_files(tmp_path):
    (tmp_path / "nginx").mkdir()
    for name in ("nginx/error.log", "syslog.1", "wtmp"):
        (tmp_path / name).touch()

    assert list(well_known_sources(tmp_path)) == ["syslog", "nginx"]
