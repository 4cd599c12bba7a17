"""The hub's `/mcp`, as an IDE uses it."""

import pytest
from mcp import MCPError
from mcp.types import ElicitResult

from tests.support.http_server import http_client
from tests.support.program import call, refusal

YES = ElicitResult(action="accept", content={"confirm": True})
ROLL = {"service": "api", "hosts": "env=prod"}


def ide(site, user, answer=None, seen=None, **options):
    async def on_question(_context, question):
        seen.append(question.message)
        return answer

    callback = {"elicitation_callback": on_question} if answer else {}
    return http_client(f"{site.hub.url}/mcp", site.hub.token(user), **callback, **options)


async def test_it_needs_a_token(site):
    response = site.hub.http.post("/mcp", json={})
    assert response.status_code == 401
    metadata = response.headers["www-authenticate"].split('resource_metadata="')[1].split('"')[0]
    assert site.hub.http.get(metadata).json()["resource"] == f"{site.hub.url}/mcp"


async def test_it_offers_the_fleet_as_the_tokens_user(site):
    async with ide(site, "rita") as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        diagnosis = await call(client, "diagnose", service="api", hosts="web-*")
        assert "may not restart" in await refusal(
            client, "restart_service", service="api", hosts="web-1"
        )
    assert "restart_service" not in tools
    assert all("hosts" in tool.input_schema["properties"] for tool in tools.values())
    assert [(it["reason"], it["hosts"]) for it in diagnosis["fleet"]["unanswered"]] == [
        ("denied", ["web-3"])
    ]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(("hosts", "restarts"), [("web-3", [0, 0, 1]), ("env=prod", [1, 1, 0])])
async def test_a_confirmation_is_passed_through(site, mode, hosts, restarts):
    seen = []
    async with ide(site, "alice", YES, seen, mode=mode) as client:
        result = await call(client, "restart_service", service="api", hosts=hosts)
    assert (result["outcome"], len(seen), site.restarts) == ("restarted", 1, restarts)
    assert "Requested by: alice (via mcp)" in seen[0]


async def test_an_answer_counts_once_for_its_own_user_and_only_after_the_question(site):
    async def send(client, state=None):
        return await client.session.call_tool(
            "restart_service",
            ROLL,
            input_responses={"confirm": YES},
            request_state=state,
            allow_input_required=True,
        )

    async with ide(site, "alice", YES) as alice, ide(site, "bob", YES) as bob:
        state = (await send(alice)).request_state
        with pytest.raises(MCPError):
            await send(bob, state)
        assert site.restarts == [0, 0, 0]
        for _ in range(2):
            await send(alice, state)
            assert site.restarts == [1, 1, 0]


async def test_a_client_that_cannot_ask_gets_an_approval_instead(site):
    async with ide(site, "alice") as client:
        assert "cannot show" in await refusal(client, "restart_service", **ROLL)
        pending = await call(client, "restart_service", service="api", hosts="web-2")
        assert (pending["outcome"], site.restarts) == ("pending_approval", [0, 0, 0])
        site.approve_in_browser("alice", pending)
        followed = await call(client, "get_operation", operation_id=pending["operation_id"])
    assert (followed["outcome"], followed["host"], site.restarts) == (
        "restarted",
        "web-2",
        [0, 1, 0],
    )


async def test_tools_that_no_model_may_use_are_not_reachable(site):
    async with ide(site, "alice") as client:
        text = await refusal(
            client, "decide_operation", operation_id="a", approve=True, hosts="web-1"
        )
    assert "No tool decide_operation" in text
