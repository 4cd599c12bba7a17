from typing import Annotated

import pytest
from mcp import Client, MCPError
from pydantic import Field

from ops_common.errors import UserError
from ops_common.identity import TOKEN_META_KEY, Caller, SigningKey
from ops_common.results import Result, fit
from ops_common.server import Server, current_caller
from ops_common.settings import load_settings
from tests.support.program import call, refusal, write_settings

HUB = SigningKey(b"h" * 32)
ALICE = Caller("alice", "test")


class Names(Result):
    names: list[str]


def serve(folder, **options):
    access = {"rules": [{"who": ["alice"], "allow": ["read"]}]}
    server = Server(load_settings(write_settings(folder, access=access)), **options)

    @server.read_tool
    async def whoami(times: Annotated[int, Field(ge=0)] = 1) -> Names:
        """Name the caller."""
        if times == 0:
            raise UserError("Ask at least once.")
        return fit(Names(names=[current_caller().user] * times), "names")

    return Client(server)


async def test_failures_name_the_cause(tmp_path):
    async with serve(tmp_path, owner=ALICE) as client:
        assert "no argument 'time'. It takes: times" in await refusal(client, "whoami", time=2)
        assert "times: Input should be greater" in await refusal(client, "whoami", times=-1)
        assert await refusal(client, "whoami", times=0) == "Ask at least once."


async def test_reading_needs_a_rule(tmp_path):
    async with serve(tmp_path, owner=Caller("mallory", "test")) as client:
        assert "mallory may not read web-1" in await refusal(client, "whoami")


async def test_a_long_result_is_cut_to_the_budget(tmp_path):
    async with serve(tmp_path, owner=ALICE) as client:
        result = await client.call_tool("whoami", {"times": 10_000})
        assert result.structured_content["truncated"]
        assert 19_980 < len(result.content[0].text) <= 20_000
        assert not (await call(client, "whoami"))["truncated"]


async def test_a_hub_token_names_the_caller(tmp_path):
    async with serve(tmp_path, hub_key=HUB.public) as client:
        meta = {TOKEN_META_KEY: HUB.vouch_for(ALICE, "web-1")}
        result = await client.call_tool("whoami", meta=meta)
        assert result.structured_content["names"] == ["alice"]


@pytest.mark.parametrize(
    "meta",
    [
        {},
        {TOKEN_META_KEY: "alice"},
        {TOKEN_META_KEY: HUB.vouch_for(ALICE, "web-2")},
        {TOKEN_META_KEY: SigningKey(b"x" * 32).vouch_for(ALICE, "web-1")},
    ],
    ids=["none", "malformed", "for another host", "from another hub"],
)
async def test_a_server_that_the_hub_starts_takes_only_its_tokens(tmp_path, meta):
    async with serve(tmp_path, hub_key=HUB.public) as client:
        with pytest.raises(MCPError, match="token"):
            await client.call_tool("whoami", meta=meta)
