"""Routes a question to tool calls, then describes what they returned."""

from collections.abc import Sequence
from typing import Any

from ops_assistant.agent.events import StepPlanned, ToolCall, ToolFinished
from ops_assistant.agent.tools import Tool
from ops_assistant.agent.turn import Turn, new_id
from ops_assistant.planners.builtin import routing
from ops_assistant.planners.builtin.answers import write_answer, write_help
from ops_assistant.planners.builtin.commands import Calls
from ops_assistant.planners.builtin.places import KnownHosts, known_hosts
from ops_common.errors import UserError

# Tools that list names, and the list in each one's result.
NAME_LISTS = {"list_services": "services", "list_log_sources": "sources"}
HOST_LIST = "list_hosts"


class BuiltInPlanner:
    async def plan(self, turn: Turn, earlier: Sequence[Turn], tools: Sequence[Tool]) -> StepPlanned:
        try:
            calls = (
                _host_lookup(turn, tools)
                or _name_lookups(turn)
                or _not_yet_made(turn, _wanted(turn))
            )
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
    return [
        (call, result)
        for call, result in turn.evidence
        if call.name not in lookups and not _is_host_lookup(call)
    ]


def _host_lookup(turn: Turn, tools: Sequence[Tool]) -> Calls:
    words = routing.possible_hosts(turn.question)
    if not (words and any(tool.name == HOST_LIST for tool in tools)):
        return []
    return _not_yet_made(turn, [(HOST_LIST, {"words": " ".join(words)})])


def _is_host_lookup(call: ToolCall) -> bool:
    return call.name == HOST_LIST and "words" in call.arguments


def _known_hosts(turn: Turn) -> KnownHosts | None:
    lookups = [result for call, result in turn.evidence if _is_host_lookup(call) and result.ok]
    return known_hosts(lookups[-1].data) if lookups else None


def _name_lookups(turn: Turn) -> Calls:
    hosts = _known_hosts(turn)
    if not routing.may_name_a_service(turn.question, hosts):
        return []
    named = (order.hosts for order in routing.route(turn.question, known_hosts=hosts))
    arguments = next(({"hosts": each} for each in named if each), {})
    return _not_yet_made(turn, [(tool, arguments) for tool in NAME_LISTS])


def _wanted(turn: Turn) -> Calls:
    known = [
        item["name"]
        for call, result in turn.evidence
        if call.name in NAME_LISTS
        for item in result.data.get(NAME_LISTS[call.name], [])
    ]
    orders = routing.route(turn.question, known, _known_hosts(turn))
    return [call for order in orders for call in order.calls()]


def _not_yet_made(turn: Turn, calls: Calls) -> Calls:
    """A model may have done part of the work before it handed over."""

    def identity(name: str, arguments: dict[str, Any]) -> object:
        # However a restart was worded, one question never asks for a second.
        return name if name == "restart_service" else (name, arguments)

    made = [identity(call.name, call.arguments) for call in turn.calls]
    return [call for call in calls if identity(*call) not in made]
