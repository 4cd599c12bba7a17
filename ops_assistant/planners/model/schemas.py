"""Tool definitions that every provider accepts. The servers still check the full schema."""

from typing import Any

from ops_assistant.agent.tools import Tool
from ops_assistant.planners.model.exchange import Json

# Titles only cost tokens. llama.cpp spells out a length bound, and a large one breaks its grammar.
_DROPPED = {"title", "$schema", "maxLength", "maxItems"}
_REFUSED_AT_THE_TOP = {"anyOf", "oneOf", "allOf", "not", "enum"}
_HOLD_SCHEMAS = {"items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"}
_HOLD_NAMED_SCHEMAS = {"properties", "$defs", "definitions"}


def definition(tool: Tool) -> Json:
    schema = {k: v for k, v in _portable(tool.parameters).items() if k not in _REFUSED_AT_THE_TOP}
    parameters = {"properties": {}, **schema, "type": "object"}
    return {"name": tool.name, "description": tool.description, "parameters": parameters}


def _portable(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_portable(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {key: value for key, value in schema.items() if key not in _DROPPED}
    for key in kept.keys() & _HOLD_SCHEMAS:
        kept[key] = _portable(kept[key])
    for key in kept.keys() & _HOLD_NAMED_SCHEMAS:
        named = kept[key] if isinstance(kept[key], dict) else {}
        kept[key] = {name: _portable(each) for name, each in named.items()}
    if "array" in str(kept.get("type")):
        kept.setdefault("items", {})  # One array without it gets the whole request refused.
    return kept
