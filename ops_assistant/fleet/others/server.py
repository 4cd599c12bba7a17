"""One other server: its tools under names of our own, and calls to them."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from zlib import crc32

from mcp import MCPError, types
from mcp.shared.exceptions import ConnectionClosedError
from pydantic import ValidationError
from pydantic_core import to_json

from ops_assistant.agent.shortening import shorten
from ops_assistant.agent.tools import (
    MAX_NAME_CHARACTERS,
    Invocation,
    Question,
    Reply,
    Tool,
    sendable_name,
)
from ops_assistant.fleet import calling
from ops_assistant.fleet.connection import Connection
from ops_assistant.fleet.others import transport
from ops_assistant.fleet.others.calls import HELD, Calls, Outcome, answer_deadline
from ops_common.errors import UserError
from ops_common.redaction import mask
from ops_common.results import MAX_RESULT_BYTES
from ops_common.settings.other_servers import OtherServer
from ops_common.text import clip, one_line

SEPARATOR = "__"
MAX_DESCRIPTION_CHARACTERS = 2_000
MAX_QUESTION_CHARACTERS = 1_000


class VendorServer:
    def __init__(self, name: str, settings: OtherServer, host: str, folder: Path | None) -> None:
        self.name = name
        self.settings = settings
        self._calls = Calls()
        target = partial(transport.target, settings, folder)
        self._connection = Connection(host, name, target, self._calls.on_question, counted=False)

    async def close(self) -> None:
        await self._connection.close()

    async def tools(self) -> dict[str, Tool]:
        """What the server offers at this moment, by its own names. Starts it if need be."""
        connection = self._connection
        for _attempt in range(2):
            client = await connection.client()
            # A busy server may not answer a probe, and dropping it would end the calls it runs.
            if self._calls.in_flight or await connection.is_alive(client):
                return {name: self._adopt(tool) for name, tool in connection.tools.items()}
        raise UserError(f"{self.name} does not list its tools. Check the hub's log, and its own.")

    async def call(self, invocation: Invocation, *, read_only: bool) -> Reply | Question:
        """Sends `invocation`, which holds the server's own name for the tool, at most once."""
        seconds = calling.READ_SECONDS if read_only else calling.ACTION_SECONDS
        advice = "Try again." if read_only else "It may have acted: check before you try again."
        try:
            outcome = await self._send(invocation, seconds)
        except TimeoutError:
            raise UserError(f"{self.name} did not answer within {seconds} s. {advice}") from None
        except ConnectionClosedError:
            raise UserError(f"Lost {self.name} during the call. {advice}") from None
        except ValidationError:
            raise UserError(f"The answer from {self.name} is not valid MCP. {advice}") from None
        except MCPError as error:
            return Reply(await _made_safe(str(error)), ok=False)
        if isinstance(outcome, types.InputRequiredResult):
            return self._question(outcome)
        # As text, so that no field of a stranger's can pass for a finding of ours.
        return Reply(await _made_safe("\n".join(_texts(outcome))), ok=not outcome.is_error)

    async def _send(self, invocation: Invocation, seconds: float) -> Outcome:
        if invocation.answer and invocation.answer[0].private["key"] == HELD:
            asked, answered = invocation.answer
            response = calling.response_from(answered)
            return await self._calls.resume(asked.private["state"], response, seconds)
        client = await self._connection.client()
        try:
            return await self._calls.start(calling.send(client, invocation, {}, None), seconds)
        except ConnectionClosedError:
            self._connection.discard(client)
            raise

    def _question(self, result: types.InputRequiredResult) -> Question:
        # Only our own servers may fill `meta`, or put a summary before a person in our name.
        question = calling.question_in(result.model_copy(update={"meta": None}), self.name)
        words = clip(one_line(question.summary), MAX_QUESTION_CHARACTERS)
        summary = f"The {self.name} server asks: {words}"
        return replace(question, summary=summary, expires_at=answer_deadline())

    def _adopt(self, tool: types.Tool) -> Tool:
        name = f"{self.name}{SEPARATOR}{tool.name}"
        if (plain := sendable_name(name)) != name:
            # The checksum keeps two such names apart.
            name = f"{plain[: MAX_NAME_CHARACTERS - 9]}_{crc32(name.encode()):08x}"
        return Tool(
            name,
            clip(tool.description or "", MAX_DESCRIPTION_CHARACTERS),
            tool.input_schema,
            # The settings decide this, whatever the server's annotations claim.
            read_only=any(fnmatchcase(tool.name, glob) for glob in self.settings.read_only),
        )


def _texts(result: types.CallToolResult) -> Iterator[str]:
    if result.structured_content is not None and not result.content:
        yield to_json(result.structured_content).decode()
    for block in result.content:
        match block:
            case types.TextContent(text=text):
                yield text
            case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
                yield text
            case _:
                yield f"[{block.type} left out]"


async def _made_safe(text: str) -> str:
    def mask_and_cut() -> str:
        return shorten(mask(text), MAX_RESULT_BYTES, lambda kept: len(kept.encode()))

    return await asyncio.to_thread(mask_and_cut)
