"""Tools that find tools, so that a model need not be shown hundreds of them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from pydantic_core import to_json

from ops_assistant.agent.events import ToolFinished
from ops_assistant.agent.shortening import shorten
from ops_assistant.agent.tools import Reply, Tool

MAX_FOUND = 4
MAX_FOUND_BYTES = 16_000
MAX_NAMES_CHARACTERS = 3_000
FOUND = "found_tools"


def lookup_tool(name: str, description: str) -> Tool:
    query = {"type": "string", "description": "Tool names, or English keywords."}
    parameters = {"type": "object", "properties": {"query": query}, "required": ["query"]}
    return Tool(name, description, parameters, read_only=True)


def look_up(tools: Sequence[Tool], arguments: Mapping[str, Any]) -> Reply:
    """The result holds whole tools, so that a turn's events say all that its model was offered."""
    if not isinstance(query := arguments.get("query"), str):
        return Reply("Give one argument: query, with tool names or keywords.", ok=False)
    found: list[Tool] = []
    for tool in _best_first(tools, query)[:MAX_FOUND]:
        if len(to_json([*found, tool])) <= MAX_FOUND_BYTES:
            found.append(tool)
    others = ", ".join(tool.name for tool in tools if tool not in found)
    result = {FOUND: list(map(asdict, found)), "others": shorten(others, MAX_NAMES_CHARACTERS, len)}
    return Reply(to_json(result).decode(), ok=True, structured=True)


def found_in(result: ToolFinished) -> list[Tool]:
    if not (result.structured and result.output.startswith(f'{{"{FOUND}":')):
        return []
    return [Tool(**fields) for fields in result.data[FOUND]]


def _best_first(tools: Sequence[Tool], query: str) -> list[Tool]:
    names = set(re.findall(r"[\w-]+", query))
    if named := [tool for tool in tools if tool.name in names]:
        return named
    texts = {tool.name: f"{tool.name} {tool.description}".lower() for tool in tools}
    scores = dict.fromkeys(texts, 0.0)
    for word in {word.removesuffix("s") for word in re.findall(r"[^\W_]{3,}", query.lower())}:
        holders = [name for name, text in texts.items() if word in text]
        for name in holders:
            # A rare word says more than a common one, and a name more than a long description.
            weight = 3 if word in name.lower() else min(1, 300 / len(texts[name]))
            scores[name] += weight / len(holders)
    return sorted((tool for tool in tools if scores[tool.name]), key=lambda t: -scores[t.name])
