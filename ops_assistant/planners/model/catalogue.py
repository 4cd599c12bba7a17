"""With many tools or a small context, a model is offered a few and looks up the rest."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pydantic_core import to_json

from ops_assistant.agent.shortening import shorten
from ops_assistant.agent.tools import Invocation, Question, Reply, Tool, Toolbox
from ops_assistant.agent.turn import Turn
from ops_assistant.planners.model.tokens import estimate
from ops_common.identity import Caller
from ops_common.results import clip

MAX_OFFERED = 30
MAX_FOUND = 4

FIND_TOOLS = Tool(
    name="find_tools",
    description="Look up more tools by name or by English keywords. You can then call them.",
    parameters={
        "type": "object",
        "properties": {"query": {"type": "string"}},
        "required": ["query"],
    },
    read_only=True,
)


def offer(tools: Sequence[Tool], turn: Turn, room: int) -> list[Tool]:
    """The same few tools for every turn, in `room` tokens, then those that `turn` looked up."""
    if len(tools) <= MAX_OFFERED and size(tools) <= room:
        return list(tools)
    first = _fitting([tool for tool in tools if not tool.foreign], room * 4 // 5)
    rest = {tool.name: tool for tool in tools if tool not in first}
    names = shorten(", ".join(rest), room - size([*first, FIND_TOOLS]), estimate)
    finder = replace(FIND_TOOLS, description=f"{FIND_TOOLS.description} There are: {names}")
    wanted = dict.fromkeys(name for name in reversed(_asked_for(turn)) if name in rest)
    return [*first, finder, *_fitting([rest[name] for name in wanted], room // 2)[::-1]]


def size(tools: Sequence[Tool]) -> int:
    return sum(estimate(tool.definition) for tool in tools)


def _fitting(tools: Sequence[Tool], room: int) -> list[Tool]:
    chosen: list[Tool] = []
    for tool in tools:
        if (tokens := size([tool])) <= room and len(chosen) < MAX_OFFERED:
            chosen.append(tool)
            room -= tokens
    return chosen


def _asked_for(turn: Turn) -> list[str]:
    """Names that were found or called, the most wanted last."""
    names: list[str] = []
    for call, result in turn.evidence:
        found = result.data.get("tools", []) if call.name == FIND_TOOLS.name else []
        names += [call.name, *(tool["name"] for tool in reversed(found))]
    return names


@dataclass(frozen=True)
class Searchable:
    """A toolbox that also answers `find_tools`, which only `offer` lists."""

    toolbox: Toolbox

    async def tools(self, caller: Caller, on_notice: Callable[[str], None]) -> list[Tool]:
        return await self.toolbox.tools(caller, on_notice)

    async def invoke(self, invocation: Invocation) -> Reply | Question:
        if invocation.name != FIND_TOOLS.name:
            return await self.toolbox.invoke(invocation)
        if not isinstance(query := invocation.arguments.get("query"), str):
            return Reply("find_tools takes one argument: query, a name or keywords.", ok=False)
        tools = await self.tools(invocation.caller, invocation.on_notice)
        found = [
            {"name": tool.name, "description": clip(tool.description, 160)}
            for tool in _search(tools, query)
        ]
        return Reply(to_json({"tools": found}).decode(), ok=True, structured=True)


def _search(tools: Sequence[Tool], query: str) -> list[Tool]:
    if named := [tool for tool in tools if tool.name in re.findall(r"[\w-]+", query)]:
        return named[:MAX_FOUND]
    scores = dict.fromkeys((tool.name for tool in tools), 0.0)
    texts = {tool.name: f"{tool.name} {tool.description}".lower() for tool in tools}
    for word in {word.removesuffix("s") for word in re.findall(r"[^\W_]{2,}", query.lower())}:
        holders = [name for name, text in texts.items() if word in text]
        for name in holders:
            # A rare word says more than a common one, and a name more than a description.
            scores[name] += (2 if word in name.lower() else 1) / len(holders)
    ranked = sorted(tools, key=lambda tool: -scores[tool.name])
    return [tool for tool in ranked[:MAX_FOUND] if scores[tool.name]]
