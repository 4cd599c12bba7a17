import asyncio
import logging
import os
import sys
from functools import partial

import click

from ops_assistant.agent.turn import Turn
from ops_assistant.channels import terminal
from ops_assistant.cli.mcp import TOOL_SETS, build_server
from ops_assistant.cli.observing import start_observing
from ops_assistant.cli.options import config_option
from ops_assistant.cli.wiring import build_agent, model_option, with_model
from ops_assistant.fleet.connection import Connection
from ops_assistant.fleet.fleet import Fleet
from ops_assistant.fleet.listed import listed_connections
from ops_assistant.fleet.others.toolbox import WithOtherServers
from ops_assistant.hub_key import load_hub_key
from ops_common.access import Access
from ops_common.identity import Caller, SigningKey, os_account
from ops_common.settings import Settings


@click.command()
@click.argument("question", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print the answer and its evidence as JSON.")
@model_option
@config_option
def ask(question: tuple[str, ...], as_json: bool, model: str | None, settings: Settings) -> None:
    """Ask one question in the terminal. No hub has to run."""
    start_observing(settings, "ask", logging.ERROR)
    turn = asyncio.run(_ask(with_model(settings, model), " ".join(question).strip()))
    assert turn.ended
    if as_json:
        terminal.print_json(turn, turn.ended)
    else:
        terminal.print_answer(turn.ended)
    sys.exit(1 if turn.ended.reason == "failed" else 0)


async def _ask(settings: Settings, question: str) -> Turn:
    listed = settings.fleet.hosts
    # Listed hosts trust the hub's key. Without any, nothing needs to be on disk.
    key = load_hub_key(settings) if listed else SigningKey(os.urandom(32))
    # The servers run in this process, still over MCP: three more would triple the wait.
    connections = [
        Connection(
            settings.host_name, name, partial(build_server, settings, [name], hub_key=key.public)
        )
        for name in TOOL_SETS
        if settings.host_name not in listed
    ]
    access = Access(settings)
    fleet = Fleet([*connections, *listed_connections(listed, key)], key, access)
    toolbox = WithOtherServers(fleet, access)
    async with fleet.running(), toolbox.running():
        caller = Caller(os_account(), via="terminal")
        return await terminal.converse(build_agent(settings, toolbox), caller, question)
