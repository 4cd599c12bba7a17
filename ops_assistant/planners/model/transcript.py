"""A turn's events as the messages that a model reads."""

from ops_assistant.agent.events import StepPlanned, ToolCall, ToolFinished
from ops_assistant.agent.lookup import found_in
from ops_assistant.agent.tools import sendable_name
from ops_assistant.agent.turn import Turn
from ops_assistant.planners.model.exchange import Move

WAITING = "Not run. It waits for the person to confirm."
UNFINISHED = "No result: the turn ended before this call did."


def moves(turn: Turn, model: str) -> list[Move]:
    outputs = {question.call_id: WAITING for question in turn.open_confirmations}
    outputs |= {call.id: as_text(result) for call, result in turn.evidence}

    def move(step: StepPlanned) -> Move:
        results = [(_sendable(call), outputs.get(call.id, UNFINISHED)) for call in step.calls]
        # What one provider wants back, another refuses.
        return Move(step.text, results, step.private.get(model, {}))

    return [move(step) for step in turn.steps]


def _sendable(call: ToolCall) -> ToolCall:
    """A name that a model made up must not get every later request refused."""
    name = sendable_name(call.name) or "unnamed"
    return call if name == call.name else call.model_copy(update={"name": name})


def as_text(result: ToolFinished) -> str:
    if found := found_in(result):  # They are among the request's tools already.
        names = ", ".join(tool.name for tool in found)
        return (
            f"Found: {names}. Those that fit are now among your tools. To get another, look up its "
            f"name alone. Others: {result.data['others'] or 'none'}."
        )
    # A tool message has no flag for failure, and some providers refuse an empty one.
    return (result.output or "(empty)") if result.ok else f"Error: {result.output}"


def last_word(turn: Turn) -> str:
    return turn.ended.answer if turn.ended else "(Not answered yet.)"
