"""The real agent in this process, talking to a scripted model."""

import sys
from contextlib import aclosing, asynccontextmanager
from pathlib import Path
from typing import Any

from mcp.server import MCPServer

from ops_assistant.agent.events import ConfirmationAnswered, Notice, TurnStarted
from ops_assistant.agent.turn import Turn, new_id
from ops_assistant.cli.wiring import build_agent
from ops_assistant.fleet.connection import Connection
from ops_assistant.fleet.fleet import Fleet
from ops_assistant.fleet.others.toolbox import WithOtherServers
from ops_common.access import Access
from ops_common.identity import Caller, SigningKey
from ops_common.server import RIGHT_META_KEY
from ops_common.settings import load_settings
from tests.support.hub import TEAM
from tests.support.program import write_settings

VENDOR = [sys.executable, str(Path(__file__).with_name("vendor_server.py"))]


def log_lines(count, tag=""):
    return [
        f"2027-01-02T03:{n // 60 % 60:02}:{n % 60:02}Z ERROR {tag}request {n} to 10.0.0.7 timed out"
        for n in range(count)
    ]


class Chat:
    """One conversation."""

    def __init__(self, agent, ran):
        self.agent = agent
        self.ran = ran
        """The `text` of each call to the tool `echo`."""
        self.turns = []

    async def ask(self, question="what is going on?", user="alice"):
        turn = Turn(new_id(), lambda _: None)
        turn.emit(TurnStarted(user=user, text=question))
        earlier, self.turns = self.turns, [*self.turns, turn]
        await self.agent.advance(turn, Caller(user, via="web"), earlier)
        return turn

    async def answer(self, turn, action="accept", **content):
        asked = turn.open_confirmations[0].confirmation_id
        turn.emit(ConfirmationAnswered(confirmation_id=asked, action=action, content=content))
        await self.agent.advance(turn, Caller(turn.events[0].user, via="web"))


def notices(turn):
    return " ".join(notice.text for notice in turn.of(Notice))


def outputs(turn):
    return [result.output for _, result in turn.evidence]


@asynccontextmanager
async def chatting(folder, extra_tools=(), **sections):
    server, ran = MCPServer("sample"), []

    async def echo(text: str = "") -> dict[str, str]:
        """Repeats a text."""
        ran.append(text)
        return {"text": text}

    async def read_log(lines: int, tag: str = "") -> dict[str, Any]:
        """Reads a log."""
        return {"matches": log_lines(lines, tag), "total": lines}

    readable = {"meta": {RIGHT_META_KEY: "read"}, "annotations": {"readOnlyHint": True}}
    for tool in (echo, read_log):
        server.tool(**readable)(tool)
    for name, description in extra_tools:
        server.tool(name, description=description, **readable)(echo)
    settings = load_settings(write_settings(folder, **{"access": TEAM} | sections))
    access = Access(settings)
    fleet = Fleet([Connection("web-1", "sample", lambda: server)], SigningKey(bytes(32)), access)
    toolbox = WithOtherServers(fleet, access)
    agent = build_agent(settings, toolbox)
    async with fleet.running(), toolbox.running(), aclosing(agent.planner.model.endpoint):
        yield Chat(agent, ran)
