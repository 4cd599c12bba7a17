from collections.abc import Sequence

from ops_assistant.agent.events import ToolCall, ToolFinished


def write_answer(question: str, evidence: Sequence[tuple[ToolCall, ToolFinished]]) -> str:
    return "\n\n".join(result.output for _, result in evidence)
