"""Which tools a model is offered: a few that never change, then those that it looked up."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from pydantic_core import from_json, to_json

from ops_assistant.agent.lookup import found_in, look_up, lookup_tool
from ops_assistant.agent.shortening import shorten
from ops_assistant.agent.tools import Invocation, Question, Reply, Tool, Toolbox
from ops_assistant.agent.turn import Turn
from ops_assistant.planners.model.exchange import Json
from ops_assistant.planners.model.schemas import definition
from ops_assistant.planners.model.tokens import estimate
from ops_common.identity import Caller

MAX_TOOLS = 32
FIND_TOOLS = lookup_tool("find_tools", "Look up more tools, then call them. There are:")


def offer(tools: Sequence[Tool], turn: Turn, room: int) -> list[Json]:
    """Definitions of `tools` in about `room` tokens, and up to half as much of found ones."""
    offered = _fitting(tools, room)
    if len(offered) < len(tools):
        offered = _fitting(tools, room * 3 // 4)
        rest = ", ".join(tool.name for tool in tools if tool.name not in offered)
        text = f"{FIND_TOOLS.description} {shorten(rest, room // 4, estimate)}"
        offered[FIND_TOOLS.name] = definition(replace(FIND_TOOLS, description=text))
    # Where room is short, the best match of the latest lookup comes first.
    found = (tool for _, result in reversed(turn.evidence) for tool in found_in(result))
    extra = _fitting((tool for tool in found if tool.name not in offered), room // 2)
    return [*offered.values(), *reversed(extra.values())]


def _fitting(tools: Iterable[Tool], room: int) -> dict[str, Json]:
    chosen: dict[str, Json] = {}
    for tool in tools:
        defined, tokens = _weighed(to_json(tool))
        if tokens <= room and tool.name not in chosen and len(chosen) < MAX_TOOLS:
            chosen[tool.name] = defined
            room -= tokens
    return chosen


@lru_cache(maxsize=256)
def _weighed(tool: bytes) -> tuple[Json, int]:
    """Every step of every turn offers the same tools again."""
    defined = definition(Tool(**from_json(tool)))
    return defined, estimate(defined)


@dataclass(frozen=True)
class Searchable:
    """A toolbox that also answers `find_tools`, which only `offer` lists."""

    toolbox: Toolbox

    async def tools(self, caller: Caller, on_notice: Callable[[str], None]) -> list[Tool]:
        return await self.toolbox.tools(caller, on_notice)

    async def invoke(self, invocation: Invocation) -> Reply | Question:
        if invocation.name != FIND_TOOLS.name:
            return await self.toolbox.invoke(invocation)
        tools = await self.tools(invocation.caller, invocation.on_notice)
        return look_up(tools, invocation.arguments)
