"""The rules by which hosts' results become one."""

from hypothesis import given
from hypothesis import strategies as st
from pydantic_core import to_json

from ops_assistant.fleet.merging import merge, within_budget
from ops_assistant.fleet.merging.outliers import Difference, outliers
from ops_common.results import MAX_RESULT_BYTES


def errors(*patterns, since="2027-01-01T10:00:00Z", bucket_seconds=1800):
    groups = [{"pattern": it, "count": 2, "histogram": [2, 0]} for it in patterns]
    period = {"since": since, "until": "2027-01-01T11:00:00Z", "bucket_seconds": bucket_seconds}
    return {"groups": groups, "total": 2 * len(groups), "total_groups": len(groups), **period}


def test_a_pattern_that_hosts_learnt_differently_is_one_row():
    merged = merge(
        {
            "zeus": errors("no seat for user <*>, retrying", "zeus lost its lease"),
            "hera": errors("no seat for user ann, retrying", "hera lost its lease", "<*> failed"),
            "ares": errors("backup failed"),
        }
    )
    assert {it["pattern"]: it["count"] for it in merged["groups"]} == {
        "no seat for user <*>, retrying": 4,
        "<*> lost its lease": 4,
        "<*> failed": 2,
        "backup failed": 2,
    }
    assert (merged["total"], merged["total_groups"]) == (12, 4)


def test_histograms_over_different_periods_share_one_axis():
    long = errors("lost", since="2027-01-01T07:00:00Z", bucket_seconds=7200)
    merged = merge({"a": errors("lost"), "b": long})
    assert (merged["since"], merged["groups"][0]["histogram"]) == (long["since"], [2, 2])


def test_rows_are_sorted_across_hosts_as_each_host_sorted_them():
    def processes(cpu, memory):
        rows = [
            {
                "pid": 1,
                "user": "root",
                "name": "a",
                "state": "S",
                "cpu_percent": cpu,
                "memory_bytes": memory,
            }
        ]
        return {"processes": rows, "top_memory": rows}

    results = {"a": processes(1, 900), "b": processes(50, 100)}
    assert [[it["host"] for it in merge(results)[key]] for key in results["a"]] == [
        ["b", "a"],
        ["a", "b"],
    ]
    assert merge(results, "memory")["processes"][0]["host"] == "a"


def test_findings_merge_only_when_they_say_the_same():
    def found(summary, severity="critical"):
        return {"findings": [{"summary": summary, "severity": severity, "cause": severity}]}

    merged = merge(
        {
            "a": found("api is healthy.", "info"),
            "b": found("api died 3 times: bad key."),
            "c": found("api died 12 times: bad key."),
            "d": found("api died 3 times: no disk."),
        }
    )
    assert [it["summary"] for it in merged["findings"]] == [
        "d: api died 3 times: no disk.",
        "b: api died 3 times: bad key. Likewise on c.",
        "a: api is healthy.",
    ]


def test_the_host_that_lacks_a_port_or_runs_another_kernel_stands_out():
    usual = {"kernel": "6.1", "listeners": [{"protocol": "tcp", "port": 80}], "uptime_seconds": 9}
    results = {f"web-{n}": usual | {"uptime_seconds": n} for n in range(7)}
    assert outliers(results) == []
    results |= {"old": usual | {"kernel": "5.4"}, "deaf": usual | {"listeners": []}}
    results["cut"] = usual | {"listeners": [], "truncated": True}
    assert outliers(results) == [
        {"host": "deaf", "differences": [Difference("listeners[80]", "absent", "present")]},
        {"host": "old", "differences": [Difference("kernel", "5.4", "6.1")]},
    ]


def test_two_hosts_that_differ_have_no_odd_one():
    assert (
        outliers({"a": {"percent": 1, "state": "up"}, "b": {"percent": 99, "state": "down"}}) == []
    )


def test_a_thousand_hosts_fit_the_budget_and_keep_their_totals():
    results = {f"web-{n}": errors("shared", f"own{n} " + "é" * 200) for n in range(1000)}
    fitted = within_budget({"fleet": {}} | merge(results))
    assert MAX_RESULT_BYTES - 1000 < len(to_json(fitted)) <= MAX_RESULT_BYTES
    assert (fitted["truncated"], fitted["total"], fitted["groups"][0]["host_count"]) == (
        True,
        4000,
        1000,
    )


KEYS = st.sampled_from(
    [
        "groups",
        "findings",
        "pattern",
        "count",
        "total",
        "percent",
        "severity",
        "summary",
        "time",
        "histogram",
        "states",
        "coverage",
        "since",
        "first_seen",
        "name",
        "state",
        "pid",
        "total_groups",
    ]
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(0, 99)
    | st.sampled_from(["x", "info", "2027-01-01T10:00:00Z"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


@given(st.lists(st.dictionaries(KEYS, VALUES, max_size=4), min_size=1, max_size=3))
def test_hosts_of_any_version_can_be_merged(results):
    named = {f"web-{n}": result for n, result in enumerate(results * 2)}
    merged = merge(named)
    assert named[merged["host"]].keys() <= merged.keys()
    assert all(it["host"] in named for it in outliers(named))
