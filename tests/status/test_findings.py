"""Host rules whose faults cannot be staged, on this machine's overview with figures replaced."""

import pytest

from ops_common.settings import Settings
from ops_status.cgroups import ControlGroups
from ops_status.disks import Device
from ops_status.findings import host_findings
from ops_status.host import Host
from ops_status.overview import KernelTable
from ops_status.procfs import Pressure
from ops_status.survey import Survey
from ops_status.suspects import ZombieParent

BUSY_DISK = Device(
    name="sda", read_bytes_per_second=0, written_bytes_per_second=9, busy_percent=99, latency_ms=800
)
FULL_TABLE = KernelTable(name="open files", setting="fs.file-max", used=99, limit=100, percent=99)


@pytest.fixture(scope="module")
def overview():
    return Host(Settings(), lambda _: True, ControlGroups()).overview(Survey())


def summaries(overview, part=None, **figures):
    update = {part: getattr(overview, part).model_copy(update=figures)} if part else figures
    return {it.cause: it.summary for it in host_findings(overview.model_copy(update=update))}


def test_steal(overview):
    assert "45%" in summaries(overview, "cpu", steal_percent=45)["cpu_stolen"]
    assert "cpu_stolen" not in summaries(overview, "cpu", steal_percent=5)


def test_a_busy_disk_matters_only_when_tasks_wait_for_it(overview):
    def with_waiting(percent):
        pressure = Pressure(some_percent=percent, full_percent=percent)
        return summaries(overview, "disks", devices=[BUSY_DISK], pressure=pressure)

    assert "sda" in with_waiting(60)["storage_slow"]
    assert "storage_slow" not in with_waiting(2)


def test_short_memory_names_the_largest_process(overview):
    summary = summaries(overview, "memory", percent=97)["out_of_memory"]
    assert f"pid {overview.top_memory[0].pid}" in summary


def test_a_full_kernel_table_names_its_setting(overview):
    assert "fs.file-max" in summaries(overview, kernel_tables=[FULL_TABLE])["kernel_table_full"]


def test_zombies_are_blamed_on_their_parent(overview):
    parent = ZombieParent(**dict(overview.top_memory[0]), zombies=70)
    assert "70 zombie" in summaries(overview, "suspects", zombie_parents=[parent])["zombies"]


@pytest.mark.parametrize("forced", [True, False])
def test_a_full_read_only_image_is_fine_but_a_disk_turned_read_only_is_not(overview, forced):
    state = {"percent": 100, "read_only": True, "forced_read_only": forced}
    disk = overview.disks.filesystems[0].model_copy(update=state)
    found = summaries(overview, "disks", filesystems=[disk])
    assert ("read_only" in found, "disk_full" in found) == (forced, False)
