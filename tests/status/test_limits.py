"""Control groups, from fixture trees: a test host has no memory or CPU controller to set."""

import pytest

from ops_common.settings import Settings
from ops_status.cgroups import ControlGroups
from ops_status.findings import host_findings
from ops_status.host import Host
from ops_status.memory import memory_info
from ops_status.survey import Survey

MB = 2**20
API = "system.slice/api.service"


def tree(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{content}\n")
    return ControlGroups(str(root))


def version_2(group, limit, used, cache=0):
    files = {"max": limit, "high": "max", "current": used, "stat": f"inactive_file {cache}"}
    files["events"] = "oom_kill 2"
    return {"cgroup.controllers": ""} | {f"{group}/memory.{k}": v for k, v in files.items()}


def version_1(group, limit, used, cache=0):
    files = {"limit_in_bytes": limit, "usage_in_bytes": used, "oom_control": "oom_kill 2"}
    files["stat"] = f"total_inactive_file {cache}"
    return {f"memory/{group}/memory.{name}": value for name, value in files.items()}


def findings_of(host):
    return {finding.cause: finding for finding in host_findings(host.overview(Survey()))}


def host_with(groups):
    return Host(Settings(), may_read=lambda _: True, groups=groups)


@pytest.mark.parametrize("layout", [version_1, version_2])
def test_a_container_reports_its_own_limit(tmp_path, layout):
    memory = memory_info(Survey(), tree(tmp_path, layout(".", 512 * MB, 500 * MB, cache=50 * MB)))
    assert (memory.total_bytes, memory.available_bytes) == (512 * MB, 62 * MB)
    assert memory.machine_total_bytes > memory.total_bytes


@pytest.mark.parametrize("files", [version_1(".", 2**63 - 4096, MB), version_2(".", "max", MB)])
def test_no_limit_is_not_a_limit(tmp_path, files):
    assert tree(tmp_path, files).memory_limits() == []


def test_a_service_near_its_memory_limit_is_named(tmp_path):
    finding = findings_of(host_with(tree(tmp_path, version_2(API, 512 * MB, 500 * MB))))
    assert "api is nearly out of memory" in finding["out_of_memory"].summary
    assert "2 OOM kills" in finding["out_of_memory"].evidence[0]


def test_cache_is_not_memory_pressure(tmp_path):
    groups = tree(tmp_path, version_2(API, 512 * MB, 511 * MB, cache=400 * MB))
    assert "out_of_memory" not in findings_of(host_with(groups))


def test_a_service_at_its_task_limit_is_named(tmp_path):
    files = {"cgroup.controllers": "", f"{API}/pids.max": 64, f"{API}/pids.current": 64}
    finding = findings_of(host_with(tree(tmp_path, files)))["task_limit"]
    assert (finding.service, finding.severity) == ("api", "critical")


@pytest.mark.parametrize(("throttled_since", "reported"), [(9, True), (0, False)])
def test_only_present_throttling_counts(tmp_path, throttled_since, reported):
    def counters(periods, throttled):
        stat = f"usage_usec {throttled * 20_000}\nnr_periods {periods}\nnr_throttled {throttled}"
        return {"cgroup.controllers": "", f"{API}/cpu.max": "20000 100000", f"{API}/cpu.stat": stat}

    host = host_with(tree(tmp_path, counters(1000, 900)))
    host.cpu.quotas.tick()
    tree(tmp_path, counters(1010, 900 + throttled_since))
    finding = findings_of(host).get("cpu_throttled")
    assert bool(finding) == reported
    assert not finding or "quota of 20% of a core has it throttled 90%" in finding.summary
