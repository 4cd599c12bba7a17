"""The diagnosis as one tool, for both planners."""

from typing import Any

from ops_assistant.agent.tools import Tool
from ops_assistant.diagnosis import CallTool, Diagnosis, diagnose
from ops_common.errors import UserError

DIAGNOSE = Tool(
    name="diagnose",
    description=(
        "Start here for any 'why is it failing?' or 'what is wrong?'. Gathers status, logs and "
        "service state, follows leads, and returns ranked findings with evidence and whether a "
        "restart helps. Leave out `service` for the whole host."
    ),
    parameters={"type": "object", "properties": {"service": {"type": "string"}}},
    read_only=True,
)


async def run_diagnosis(call: CallTool, arguments: dict[str, Any]) -> Diagnosis:
    service = arguments.get("service") or ""
    if arguments.keys() - {"service"} or not isinstance(service, str):
        raise UserError("diagnose takes one optional argument: service, a name.")
    return await diagnose(call, service or None)
