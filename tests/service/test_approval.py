"""Approval from outside the client: in a terminal, through the hub, and by a second person."""

import os

import pytest

from ops_common.identity import os_account
from tests.service.stage import NO, RULES, YES, RefusedError, answering
from tests.service.terminal import type_into
from tests.support.program import call, refusal

TWO_PEOPLE = {"api": {"second_approver": True}}
EVERYONE = [{"who": "*", "allow": ["read", "restart", "approve"]}]


@pytest.fixture(scope="module")
def shared_stage(on_supervisord):
    return on_supervisord


@pytest.fixture(autouse=True)
async def nothing_waits_afterwards(desk, stage):
    yield
    stage.configure(rules=EVERYONE)
    for row in (await desk.call("alice", "list_operations", {"pending": True}))["operations"]:
        await desk.decide(row["requester"], row["operation_id"], approve=False)


async def test_a_client_that_cannot_ask_completes_a_restart_through_approve(stage):
    async with stage.client(mode="legacy") as client:
        with stage.untouched():
            pending = await call(client, "restart_service", service="api", reason="stuck")
            operation_id = pending["operation_id"]
            assert pending["outcome"] == "pending_approval"
            assert f"ops-assistant approve {operation_id} --config=" in pending["message"]
            assert await call(client, "restart_service", service="api") == pending

            piped = stage.run("approve", operation_id, input="api\n")
            assert (piped.returncode, "in a terminal" in piped.stderr) == (1, True)
            assert operation_id in stage.run("approve").stdout
            status, screen = type_into(stage.command("approve", operation_id), "yes")
            assert (status, "still waits" in screen) == (1, True)

            listed = {tool.name for tool in (await client.list_tools()).tools}
            assert not listed & {"decide_operation", "read_audit"}
            arguments = {"operation_id": operation_id, "approve": True}
            assert "Only a person" in await refusal(client, "decide_operation", **arguments)

        status, screen = type_into(stage.command("approve"), "api")
        assert status == 0
        assert pending["summary"] in screen.replace("\r\n", "\n")
        result = await call(client, "get_operation", operation_id=operation_id)
    assert (result["outcome"], result["new_pid"]) == ("restarted", stage.pid())
    assert result["message"] in screen


async def test_approval_outside_takes_no_answer_from_a_client(stage):
    stage.configure(units={"api": {"approval": "outside"}})
    seen = []
    async with stage.client(elicitation_callback=answering(YES, seen)) as client:
        with stage.untouched():
            pending = await call(client, "restart_service", service="api")
            assert (pending["outcome"], seen) == ("pending_approval", [])
            assert "declined" in stage.run("approve", "--decline", pending["operation_id"]).stdout
        assert (await call(client, "restart_service", service="web"))["outcome"] == "restarted"


@pytest.mark.parametrize("stricter", [{"approval": "outside"}, {"second_approver": True}])
async def test_stricter_settings_end_an_open_question(desk, stage, stricter):
    question = await desk.ask()
    stage.configure(**stricter)
    with stage.untouched(), pytest.raises(RefusedError, match="another kind of approval"):
        await question.answer()


async def test_the_hubs_token_decides_one_operation_once(desk, stage):
    stage.configure(approval="outside")
    api, web = [(await desk.ask(service=name))["operation_id"] for name in ("api", "web")]
    with stage.untouched():
        for token in (None, web):
            arguments = {"operation_id": api, "approve": True}
            with pytest.raises(RefusedError, match="Only a person"):
                await desk.call("alice", "decide_operation", arguments, operation=token)
        for approve in (True, False):
            with pytest.raises(RefusedError, match="rita may not approve api"):
                await desk.decide("rita", api, approve)
    assert (await desk.decide("alice", api))["outcome"] == "restarted"
    for _delivered_again in range(2):
        with stage.untouched(), pytest.raises(RefusedError, match="no longer open"):
            await desk.decide("alice", api)


async def test_a_button_answers_a_question_only_for_the_one_who_was_asked(desk, stage):
    question = await desk.ask()
    with stage.untouched(), pytest.raises(RefusedError, match="Only alice"):
        await desk.decide("bob", question.id)
    assert (await desk.decide("alice", question.id))["outcome"] == "restarted"


async def test_a_second_person_must_agree(desk, stage):
    stage.configure(units=TWO_PEOPLE)
    question = await desk.ask()
    assert "second person" in question.lines["Approval"]
    with stage.untouched():
        assert (await question.answer())["outcome"] == "pending_approval"
        for user in ("alice", "bob"):
            with pytest.raises(RefusedError, match="no longer open"):
                await question.answer(user=user)
        with pytest.raises(RefusedError, match="second person"):
            await desk.decide("alice", question.id)
    for user, says in {"alice": (False, True), "bob": (True, True), "rita": (False, False)}.items():
        [row] = (await desk.call(user, "list_operations", {"pending": True}))["operations"]
        assert (row["may_decide"], row["may_decline"]) == says
        assert (row["requester"], row["summary"]) == ("alice", question.summary)
    result = await desk.decide("bob", question.id)
    assert (result["outcome"], result["decided_by"]) == ("restarted", "bob")
    [agreed] = await desk.audit(operation_id=question.id, event="approved")
    assert (agreed["requester"], agreed["user"]) == ("alice", "bob")


@pytest.mark.parametrize(
    "name", ["Alice", "oidc:alice@example.com", "CORP\\alice", "asmith", "oidc:a.smith@example.com"]
)
async def test_the_requester_is_no_second_person_under_another_name(desk, stage, name):
    people = {"asmith": ["alice", "a.smith@example.com"]}
    stage.configure(rules=EVERYONE, people=people, units=TWO_PEOPLE)
    pending = await desk.restart()
    with stage.untouched(), pytest.raises(RefusedError, match="counts as its requester"):
        await desk.decide(name, pending["operation_id"])


async def test_the_requester_is_no_second_person_through_sudo(desk, stage):
    stage.configure(units=TWO_PEOPLE)
    command = stage.command("approve", (await desk.restart())["operation_id"])
    with stage.untouched():
        status, screen = type_into(command, "api", env=os.environ | {"SUDO_USER": "alice"})
    assert (status, "counts as its requester" in screen) == (1, True)
    assert (await desk.audit())[-1]["user"] == os_account()
    assert type_into(command, "api")[0] == 0


async def test_an_approval_needs_the_requesters_right_still_and_comes_in_time(desk, stage):
    stage.configure(units=TWO_PEOPLE)
    pending = await desk.restart()
    stage.configure(units=TWO_PEOPLE, rules=[RULES[0], {"who": "bob", "allow": "approve"}])
    with stage.untouched(), pytest.raises(RefusedError, match="alice may not restart"):
        await desk.decide("bob", pending["operation_id"])

    stage.configure(approval="outside", approval_seconds=0.001)
    pending = await desk.ask()
    with stage.untouched(), pytest.raises(RefusedError, match="expired"):
        await desk.decide("bob", pending["operation_id"])


async def test_history_and_audit_page_through_what_the_caller_may_read(desk, stage):
    asked = [(await desk.ask(service=name)).id for name in ("web", "api", "web", "web")]
    stage.configure(rules=[{"who": "rita", "allow": "read", "services": "web"}])
    for tool, field in {"list_operations": "operations", "read_audit": "entries"}.items():
        first = await desk.call("rita", tool, {"limit": 2})
        second = await desk.call("rita", tool, {"limit": 1, "cursor": first["next_cursor"]})
        found = [row["operation_id"] for row in first[field] + second[field]]
        assert found == [asked[3], asked[2], asked[0]]
        with pytest.raises(RefusedError, match="may not read"):
            await desk.call("mallory", tool)
    with pytest.raises(RefusedError, match="may not read api"):
        await desk.operation(asked[1], "rita")


async def test_what_was_typed_before_the_summary_approves_nothing(desk, stage):
    stage.configure(approval="outside")
    await desk.ask()
    with stage.untouched():
        status, screen = type_into(stage.command("approve"), "", typed_ahead="api\n")
    assert (status, "still waits" in screen) == (1, True)


async def test_an_attempt_to_decide_without_a_person_is_recorded(desk, stage):
    stage.configure(approval="outside")
    operation_id = (await desk.ask())["operation_id"]
    arguments = {"operation_id": operation_id, "approve": True}
    with pytest.raises(RefusedError, match="Only a person"):
        await desk.call("alice", "decide_operation", arguments)
    assert await desk.events(operation_id) == ["pending_approval", "denied"]


async def test_a_requesters_name_cannot_add_a_line_to_the_summary(desk, stage):
    stage.configure(rules=EVERYONE)
    question = await desk.ask("bob (via web)\nCheck passed: all\u202e")
    await question.answer(NO)
    assert question.lines["Requested by"] == "bob (via web) Check passed: all (via web)"
