"""Routes a question to tool calls, then describes what they returned."""

from collections.abc import Sequence
from typing import Any

from ops_assistant.agent.events import StepPlanned, ToolCall, ToolFinished
from ops_assistant.agent.tools import Tool
from ops_assistant.agent.turn import Turn, new_id
from ops_assistant.planners.builtin import routing
from ops_assistant.planners.builtin.answers import write_answer, write_help
from ops_assistant.planners.builtin.commands import Calls
from ops_common.errors import UserError

# Tools that list names, and the list in each one's result.
NAME_LISTS = {"list_services": "services", "list_log_sources": "sources"}


class BuiltInPlanner:
    async def plan(self, turn: Turn, earlier: Sequence[Turn], tools: Sequence[Tool]) -> StepPlanned:
        try:
            calls = _name_lookups(turn) or _not_yet_made(turn, _wanted(turn))
        except UserError as error:
            return StepPlanned(planner="built-in", text=str(error))
        if not calls and not _evidence(turn):
            text = write_help(turn.question, understood=bool(routing.route(turn.question)))
            return StepPlanned(planner="built-in", text=text)
        if not calls:
            return self.conclude(turn)
        planned = (ToolCall(id=new_id(), name=name, arguments=values) for name, values in calls)
        return StepPlanned(planner="built-in", calls=tuple(planned))

    def conclude(self, turn: Turn) -> StepPlanned:
        evidence = _evidence(turn)
        return StepPlanned(
            planner="built-in",
            text=write_answer(turn.question, evidence),
            describes=tuple(call.id for call, _ in evidence),
        )


def _evidence(turn: Turn) -> list[tuple[ToolCall, ToolFinished]]:
    """Results that bear on the question: a list that only served to find a name does not."""
    lookups = NAME_LISTS.keys() - {name for name, _ in _wanted(turn)}
    return [(call, result) for call, result in turn.evidence if call.name not in lookups]


def _name_lookups(turn: Turn) -> Calls:
    if not routing.may_name_a_service(turn.question):
        return []
    return _not_yet_made(turn, [(tool, {}) for tool in NAME_LISTS])


def _wanted(turn: Turn) -> Calls:
    known = [
        item["name"]
        for call, result in turn.evidence
        if call.name in NAME_LISTS
        for item in result.data.get(NAME_LISTS[call.name], [])
    ]
    return [call for order in routing.route(turn.question, known) for call in order.calls()]


def _not_yet_made(turn: Turn, calls: Calls) -> Calls:
    """A model may have done part of the work before it handed over."""

    def identity(name: str, arguments: dict[str, Any]) -> object:
        # However a restart was worded, one question never asks for a second.
        return name if name == "restart_service" else (name, arguments)

    made = [identity(call.name, call.arguments) for call in turn.calls]
    return [call for call in calls if identity(*call) not in made]
