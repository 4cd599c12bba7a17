"""Writes the reference pages in docs/ from the code. A test fails when they fall behind."""

import asyncio
from pathlib import Path
from typing import get_args, get_origin

import click
from pydantic_core import to_json

from ops_assistant.cli import cli
from ops_assistant.cli.mcp import TOOL_SETS, build_server
from ops_common.settings import USUAL_PLACES, Settings
from ops_common.settings.reading import sections_in

DOCS = Path(__file__).parents[1] / "docs"
NOTE = "<!-- Written by `make docs`. Change the code, not this page. -->"


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def literal(value):
    return "" if value in (None, (), "") else f"`{to_json(value).decode()}`"


def setting_rows(section, prefix=""):
    for name, field in section.model_fields.items():
        inner = next(sections_in(field.annotation), None)
        if field.description or not inner:
            default = None if field.is_required() or field.default_factory else field.default
            default = "required" if field.is_required() else literal(default)
            yield [f"`{prefix}{name}`", default, field.description or ""]
        if inner:
            kinds = map(get_origin, (field.annotation, *get_args(field.annotation)))
            step = next((s for k in kinds if (s := {dict: ".NAME", tuple: "[]"}.get(k))), "")
            yield from setting_rows(inner, f"{prefix}{name}{step}.")


def settings_page():
    yield "# Settings"
    yield (
        "One YAML file serves the hub and the servers. Every command takes `--config FILE`; "
        f"without it, the first of `{'` and `'.join(USUAL_PLACES)}` is read, if there is one. "
        "Relative paths start at the file's folder. An unknown or repeated key is an error. "
        "Access rules apply when the file is saved; other settings, at the next start."
    )
    groups = {}
    for row in setting_rows(Settings):
        groups.setdefault(row[0].strip("`").split(".")[0], []).append(row)
    headings = ["Key", "Default", "Meaning"]
    yield table(headings, [rows[0] for rows in groups.values() if "." not in rows[-1][0]])
    for name, rows in groups.items():
        if "." in rows[-1][0]:
            yield f"## {name}"
            yield table(headings, rows)


def argument_row(name, schema, required):
    values = " or ".join(f"`{value}`" for value in schema.get("enum", [])) or schema["type"]
    if "maximum" in schema:
        values += f", {schema.get('minimum', 0)} to {schema['maximum']}"
    default = "required" if name in required else literal(schema.get("default"))
    return [f"`{name}`", values, default, schema.get("description", "")]


def tools_page():
    yield "# Tools"
    yield (
        "A result is at most 20 KB of JSON, with units in field names and times in UTC. "
        "`truncated` says that it was cut, and `next_cursor`, where a tool pages, goes back in as "
        "`cursor`. `coverage` lists what was read, and each gap with its reason. "
        "An unknown argument is an error."
    )
    for name in TOOL_SETS:
        yield f"## {name}"
        for tool in asyncio.run(build_server(Settings(), [name]).list_tools()):
            yield f"### `{tool.name}`"
            yield tool.description
            required = tool.input_schema.get("required", [])
            if arguments := tool.input_schema.get("properties"):
                rows = [argument_row(key, schema, required) for key, schema in arguments.items()]
                yield table(["Argument", "Values", "Default", "Meaning"], rows)
            yield (
                "Returns " + ", ".join(f"`{key}`" for key in tool.output_schema["properties"]) + "."
            )


def command_rows(command, context):
    if context.parent and (not isinstance(command, click.Group) or command.invoke_without_command):
        words = [w for w in command.collect_usage_pieces(context) if "OPTIONS" not in w]
        words = [word for word in words if "COMMAND" not in word]
        usage = " ".join([*context.command_path.split()[1:], *words])
        yield [f"`{usage}`", command.help.split("\n\n")[0]]
    for name in command.list_commands(context) if isinstance(command, click.Group) else []:
        inner = command.get_command(context, name)
        yield from command_rows(inner, click.Context(inner, context, name))


def commands_page():
    yield "# Commands"
    yield "Each takes `--config FILE`. `ops-assistant COMMAND --help` lists its other options."
    yield table(
        ["Command", "Does"], command_rows(cli, click.Context(cli, info_name="ops-assistant"))
    )


def pages():
    writers = {"settings.md": settings_page, "tools.md": tools_page, "commands.md": commands_page}
    return {DOCS / name: "\n\n".join([NOTE, *write()]) + "\n" for name, write in writers.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
