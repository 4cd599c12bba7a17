"""Joins the three servers' facts into ranked findings."""

from typing import Any, Protocol

from ops_common.results import Finding, Result


class CallTool(Protocol):
    async def __call__(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        """A tool's structured result. Raises `UserError` where it is refused or fails."""


class Diagnosis(Result):
    findings: list[Finding]
    """Most likely cause first. A healthy target has one, of severity `info`."""


async def diagnose(call: CallTool, service: str | None) -> Diagnosis:
    """What is wrong with `service`, or with the whole host."""
    if service is None:
        return Diagnosis.model_validate(await call("get_host_overview"))
    return Diagnosis.model_validate(await call("check_service_health", service=service))
