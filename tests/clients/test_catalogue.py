"""What a client is told about the tools."""

import json
from pathlib import Path

import anyio
import pytest
import yaml
from mcp import Client

from ops_assistant.cli.mcp import TOOL_SETS, build_server
from ops_common.settings import load_settings
from tests.support.program import write_settings

SNAPSHOT = Path(__file__).with_name("schemas.yaml")
UPDATE = ".venv/bin/pytest tests/clients/test_catalogue.py --update-schemas"
BUDGET_BYTES = 10_000
# Cursor's limit, for the entry's name and the tool's together.
LONGEST_NAME = 60 - len("ops-assistant:")


@pytest.fixture(scope="module")
def listing(tmp_path_factory):
    settings = load_settings(write_settings(tmp_path_factory.mktemp("catalogue")))

    async def list_tools():
        async with Client(build_server(settings, list(TOOL_SETS))) as client:
            return await client.list_tools()

    return anyio.run(list_tools)


def test_names_descriptions_and_inputs_fit_the_budget(listing):
    shown = {"name", "description", "input_schema"}
    told = [tool.model_dump(include=shown, by_alias=True) for tool in listing.tools]
    assert len(json.dumps(told).encode()) <= BUDGET_BYTES
    assert all(tool.description and len(tool.name) < LONGEST_NAME for tool in listing.tools)


def test_inputs_are_flat_and_never_null(listing):
    for tool in listing.tools:
        for name, schema in tool.input_schema["properties"].items():
            assert schema["type"] in ("string", "integer", "boolean"), (tool.name, name)


def test_only_the_restart_is_marked_as_changing_anything(listing):
    for tool in listing.tools:
        hints = {"read_only_hint": True, "open_world_hint": False}
        if tool.name == "restart_service":
            hints |= {"read_only_hint": False, "destructive_hint": True, "idempotent_hint": False}
        assert tool.annotations.model_dump(exclude_none=True) == hints


def test_the_list_may_be_cached(listing):
    assert (listing.ttl_ms, listing.cache_scope) == (300_000, "public")


def test_a_schema_changes_only_on_purpose(listing, request):
    listed = {
        tool.name: tool.model_dump(mode="json", by_alias=True, exclude_none=True)
        for tool in listing.tools
    }
    if request.config.getoption("--update-schemas"):
        SNAPSHOT.write_text(yaml.safe_dump(listed, default_flow_style=None, width=200))
    saved = yaml.safe_load(SNAPSHOT.read_text())
    assert listed == saved, f"If the change is meant, run: {UPDATE}"
