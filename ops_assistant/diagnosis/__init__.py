"""Joins the three servers' facts into ranked findings, the root cause first.

Each server judges what it can see alone. The diagnosis ranks those findings together and follows
their leads across servers: a port to its owner, a path to its disk, a dependency to its own cause.
"""

from ops_assistant.diagnosis.host import explain_host
from ops_assistant.diagnosis.investigation import CallTool, Investigation
from ops_assistant.diagnosis.service import explain_service
from ops_common.results import Finding, Result, fit

__all__ = ["CallTool", "Diagnosis", "diagnose"]


class Diagnosis(Result):
    findings: list[Finding]
    """Most likely cause first. For a healthy target, the first is of severity `info`."""


async def diagnose(call: CallTool, service: str | None) -> Diagnosis:
    """What is wrong with `service`, or with the whole host.

    Raises `UserError` only where nothing at all can be learnt, as for an unknown service.
    """
    investigation = Investigation(call)
    if service:
        findings = await explain_service(investigation, service)
    else:
        findings = await explain_host(investigation)
    return fit(Diagnosis(findings=findings, coverage=investigation.coverage), "findings")
