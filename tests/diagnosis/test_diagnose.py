"""The diagnosis when servers are missing, and on facts that a test host cannot produce."""

import pytest

from ops_assistant.diagnosis import diagnose
from ops_common.errors import UserError
from ops_service_mgmt.health.facts import ServiceHealth
from ops_service_mgmt.health.findings import with_findings
from ops_service_mgmt.managers.base import Limits, ServiceRow


def health(name="api", **facts):
    defaults = {"state": "failed", "manager_state": "failed", "condition": "failed"}
    facts = ServiceHealth(name=name, unit=f"{name}.service", type="simple", **defaults | facts)
    return with_findings(facts).model_dump(mode="json")


def only_service_server(*services):
    async def call(tool, /, **arguments):
        if tool != "check_service_health":
            raise UserError(f"The server of {tool} is down.")
        for service in services:
            if service["name"] == arguments["service"]:
                return service
        raise UserError("There is no such service.")

    return call


async def test_an_oom_kill_names_the_limit():
    api = health(result="oom-kill", limits=Limits(memory_bytes=2**29))
    (finding,) = (await diagnose(only_service_server(api), "api")).findings
    assert "MemoryMax=512.0 MiB" in finding.summary
    assert finding.restart_helps


async def test_a_lead_that_cannot_be_followed_keeps_its_finding_and_is_a_gap():
    api = health(last_log_lines=["listen tcp :8080: bind: address already in use"])
    diagnosis = await diagnose(only_service_server(api), "api")
    assert "port 8080 is already in use" in diagnosis.findings[0].summary
    gaps = {gap.what for gap in diagnosis.coverage.gaps}
    assert gaps == {"get_host_overview", "get_network_info", "search_log_by_keyword"}


@pytest.mark.parametrize(("service", "message"), [("nope", "no such service"), (None, "is down")])
async def test_what_cannot_be_looked_at_is_never_called_healthy(service, message):
    with pytest.raises(UserError, match=message):
        await diagnose(only_service_server(), service)


async def test_services_that_blame_each_other_end_the_chain():
    def needing(name, other):
        row = ServiceRow(name=other, state="failed", manager_state="failed")
        stopped = {"state": "stopped", "condition": "idle"}
        return health(name, requires=[other], failed_dependencies=[row], **stopped)

    diagnosis = await diagnose(only_service_server(needing("a", "b"), needing("b", "a")), "a")
    assert "b depends on a" in diagnosis.findings[0].summary


async def test_each_failed_dependency_is_named():
    rows = [ServiceRow(name=it, state="failed", manager_state="failed") for it in ("db", "cache")]
    stopped = {"state": "stopped", "condition": "idle"}
    api = health(requires=["db", "cache"], failed_dependencies=rows, **stopped)
    findings = (await diagnose(only_service_server(api), "api")).findings
    assert [it.culprit for it in findings if it.cause == "dependency_down"] == ["db", "cache"]
