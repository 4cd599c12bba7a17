"""A fault in one place costs only that figure. These need a host of their own, to mount things."""

import os
import time
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from ops_status.mounts import parse_mounts
from tests.support.program import OPS_ASSISTANT, call


@pytest.fixture(scope="module")
async def client(systemd_host):
    systemd_host.write_settings()
    async with systemd_host.stdio_client("status") as client:
        yield client


def gaps(result):
    return {gap["what"]: gap["reason"] for gap in result["coverage"]["gaps"]}


def shell(host, script, **options):
    host.run("sh", "-ec", script, **options)


async def test_a_dead_mount_delays_one_answer_and_hides_no_other_disk(systemd_host, client):
    with Path("/dev/fuse").open("r+b", buffering=0) as fuse:
        options = f"fd={fuse.fileno()},rootmode=40000,user_id=0,group_id=0"
        mount = f"mkdir /dead; mount -i -t fuse -o {options} nas:/export /dead"
        shell(systemd_host, mount, pass_fds=[fuse.fileno()])
        usage = await call(client, "get_disk_usage")
        started = time.monotonic()
        again = await call(client, "get_disk_usage")
        waited = time.monotonic() - started
        below = await call(client, "get_disk_usage", path="/dead/file")
    shell(systemd_host, "umount -l /dead")
    assert gaps(usage)["/dead"] == gaps(again)["/dead"] == "timeout"
    assert waited < 0.95
    assert "/" in [each["mount"] for each in usage["filesystems"]]
    assert "/dead (from nas:/export) is unresponsive" in below["findings"][0]["summary"]


async def test_what_fills_a_disk_is_counted_as_du_does(systemd_host, client):
    shell(
        systemd_host,
        "mkdir '/my data'; mount -t tmpfs -o size=8m none '/my data'; cd '/my data';"
        "mkdir -p a/b other; mount -t tmpfs none other; head -c 9M /dev/zero >other/elsewhere;"
        "truncate -s 1G sparse; head -c 7M /dev/zero >a/b/big; ln a/b/big a/b/same;"
        "ln -s /usr loop; head -c 900K /dev/zero >\"$(printf 'caf\\351')\"",
    )
    (disk,) = (await call(client, "get_disk_usage", path="/my data/a"))["filesystems"]
    assert (disk["mount"], disk["percent"]) == ("/my data", 99)
    big, odd, *_ = disk["contents"]["largest_files"]
    assert (big["size_bytes"], odd["path"]) == (7 * 2**20, "/my data/caf\ufffd")
    assert disk["contents"]["largest_folders"][0] == {
        "path": "/my data/a/b",
        "size_bytes": 7 * 2**20,
        "files": 2,
    }


async def test_an_unreadable_proc_file_costs_only_its_figure(systemd_host, client):
    shell(systemd_host, "mount --bind /dev/null /proc/loadavg; mount -t tmpfs none /proc/pressure")
    try:
        overview = await call(client, "get_host_overview")
    finally:
        shell(systemd_host, "umount /proc/loadavg /proc/pressure")
    assert (gaps(overview)["load"], gaps(overview)["CPU pressure"]) == ("unreadable", "missing")
    assert overview["cpu"]["load_average"] is None
    assert overview["cpu"]["percent"] is not None


async def test_without_root_the_gaps_are_named(systemd_host):
    systemd_host.write_settings(state_dir="/tmp/state")
    async with systemd_host.stdio_client("status", user="65534") as client:
        init = await call(client, "get_process_info", pid=1)
        overview = await call(client, "get_host_overview")
    assert (init["name"], init["descriptors"], init["open"]) == ("systemd", None, None)
    assert gaps(init)["open files"] == gaps(overview)["open files"] == "denied"


async def test_its_own_sandbox_does_not_hide_a_full_disk(systemd_host):
    systemd_host.write_settings()
    shell(systemd_host, "mount -m -t tmpfs -o size=1m none /full; head -c 1M /dev/zero >/full/file")
    sandbox = ("systemd-run", "--quiet", "--pipe", "--property=ProtectSystem=strict")
    command, *arguments = systemd_host.command(*sandbox, OPS_ASSISTANT, "mcp", "status")
    async with Client(StdioServerParameters(command=command, args=arguments)) as client:
        usage = await call(client, "get_disk_usage", path="/full")
    assert "/full/file" in usage["findings"][0]["summary"]


async def test_a_walk_stays_on_its_filesystem(systemd_host, client):
    shell(systemd_host, "mount -m -t tmpfs none /jail; mount -m -t proc none /jail/proc")
    (disk,) = (await call(client, "get_disk_usage", path="/jail", largest=True))["filesystems"]
    assert disk["contents"]["folders_with_most_files"] == []


def test_the_mount_table_tells_a_forced_read_only_state_from_a_chosen_one():
    failed, _, chosen = parse_mounts(
        b"1 0 8:1 / /data rw,relatime shared:1 - ext4 /dev/sda1 ro,errors=remount-ro\n"
        b"2 0 0:5 / /proc rw - proc proc rw\n"
        b"3 0 7:0 / /snap/core ro - squashfs  ro\n"
    )
    assert (failed.device, failed.forced_read_only) == (os.makedev(8, 1), True)
    assert (chosen.read_only, chosen.forced_read_only) == (True, False)
