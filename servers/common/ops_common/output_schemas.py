"""Clients check every result against its schema, and pay for each reference in it."""

from typing import Any

Schema = dict[str, Any]


def flattened(root: Schema) -> Schema:
    """The same schema with no references or titles. It must not be recursive."""

    def flatten(schema: Schema) -> Schema:
        flat = {key: value for key, value in schema.items() if key not in ("$defs", "title")}
        if reference := flat.pop("$ref", None):
            return flatten(root["$defs"][reference.rpartition("/")[2]] | flat)
        if "properties" in flat:
            flat["properties"] = {name: flatten(it) for name, it in flat["properties"].items()}
        for key in ("items", "additionalProperties", "propertyNames"):
            if isinstance(flat.get(key), dict):
                flat[key] = flatten(flat[key])
        for key in ("anyOf", "oneOf", "prefixItems"):
            if key in flat:
                flat[key] = list(map(flatten, flat[key]))
        return flat

    return flatten(root)
