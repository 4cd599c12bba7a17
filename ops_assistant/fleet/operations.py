"""Calls about the operations that a host's gate keeps."""

from dataclasses import replace

from ops_assistant.agent.tools import Invocation
from ops_common.identity import Caller

LIST_TOOL = "list_operations"


def decision(caller: Caller, operation_id: str, approve: bool, **address: str) -> Invocation:
    """A call that goes through the fleet names its host as `hosts`."""
    arguments = {"operation_id": operation_id, "approve": approve, **address}
    return Invocation(replace(caller, operation=operation_id), "decide_operation", arguments)
