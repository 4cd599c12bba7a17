"""Only an explicit yes to that very question restarts anything, on either manager."""

import asyncio
from datetime import UTC, datetime

import anyio
import pytest
from mcp import MCPError
from mcp.types import ElicitResult

from tests.service.stage import NO, RULES, YES, Question, RefusedError, answering
from tests.support.program import call, wait_until


async def test_a_yes_restarts_streams_progress_and_is_recorded(desk, stage):
    old_pid, steps = stage.pid(), []

    async def note(progress, total, message):
        steps.append((progress, message))

    with stage.untouched():
        question = await desk.ask(reason="it hangs")
    assert question.summary.startswith("Restart api on web-1?\n")
    assert question.lines["Requested by"] == "alice (via web)"
    assert question.lines["State"] == f"running, pid {old_pid}"
    assert question.lines["Uptime"].endswith(("second", "seconds"))
    assert (question.lines["Also restarts"], question.lines["Reason"]) == ("nothing", '"it hangs"')
    assert list(question.form["properties"]) == ["confirm"]
    left = datetime.fromisoformat(question.about["expires_at"]) - datetime.now(UTC)
    assert 240 < left.total_seconds() <= 300

    result = await question.answer(progress_callback=note)
    assert (result["outcome"], result["operation_id"]) == ("restarted", question.id)
    assert result["old_pid"] == old_pid != result["new_pid"] == stage.pid()
    assert [progress for progress, _ in steps] == [1, 2, 3]
    assert steps[1][1] == "Restarting api on web-1."
    assert await desk.operation(question.id) == result
    asked, agreed, *rest = await desk.audit(operation_id=question.id)
    assert (asked["user"], asked["via"], asked["summary"]) == ("alice", "web", question.summary)
    assert asked["client"].startswith("mcp ")
    assert (agreed["event"], agreed["user"]) == ("approved", "alice")
    assert [entry["event"] for entry in rest] == ["acting", "watching", "restarted"]


async def test_a_reader_is_refused_with_the_rule_to_add_and_that_is_recorded(desk, stage):
    with stage.untouched(), pytest.raises(RefusedError) as refused:
        await desk.ask("rita")
    assert '{who: ["rita"], allow: ["restart"], hosts: ["web-1"], services: ["api"]}' in str(
        refused.value
    )
    last = (await desk.audit())[-1]
    assert (last["event"], last["user"], last["service"]) == ("denied", "rita", "api")


@pytest.mark.parametrize("name", ["*", "ap*", "--all", "all", "api web", "api;web", "api:*", "API"])
async def test_a_glob_or_an_option_gains_nothing(desk, stage, name):
    with stage.untouched(), pytest.raises(RefusedError, match="There is no service"):
        await desk.ask(service=name)


async def test_an_answer_sent_with_the_first_call_is_ignored(desk, stage):
    with stage.untouched():
        reply = await desk.call(
            "alice", "restart_service", {"service": "api"}, input_responses={"confirm": YES}
        )
        assert isinstance(reply, Question)
        with pytest.raises(RefusedError, match="no argument 'confirm'"):
            await desk.ask(confirm=True)


@pytest.mark.parametrize(
    "answer",
    [
        *(
            ElicitResult(action="accept", content={"confirm": no})
            for no in (False, "yes", "true", 1)
        ),
        ElicitResult(action="accept", content={}),
        ElicitResult(action="accept"),
        ElicitResult(action="decline", content={"confirm": True}),
        ElicitResult(action="cancel"),
    ],
    ids=lambda answer: f"{answer.action} {answer.content}",
)
async def test_anything_but_a_yes_declines_and_a_later_yes_is_too_late(desk, stage, answer):
    with stage.untouched():
        question = await desk.ask()
        assert (await question.answer(answer))["outcome"] == "declined"
        with pytest.raises(RefusedError, match="alice declined"):
            await question.answer()
    assert await desk.events(question.id) == ["asked", "declined", "denied"]


async def test_a_replay_restarts_nothing(desk, stage):
    question = await desk.ask()
    await question.answer()
    with stage.untouched(), pytest.raises(RefusedError, match="no longer open"):
        await question.answer()


async def test_an_expired_question_restarts_nothing(desk, stage):
    stage.configure(confirm_seconds=0.05)
    question = await desk.ask()
    await anyio.sleep(0.06)
    with stage.untouched(), pytest.raises(RefusedError, match="expired"):
        await question.answer()
    assert await desk.events(question.id) == ["asked", "expired", "denied"]


async def test_another_user_can_neither_answer_nor_spoil_a_question(desk, stage):
    question = await desk.ask()
    for answer in (YES, NO):
        with stage.untouched(), pytest.raises(RefusedError, match="Only alice"):
            await question.answer(answer, user="bob")
    assert (await question.answer())["outcome"] == "restarted"


async def test_an_answer_is_good_for_no_other_service_and_cannot_be_made_up(desk, stage):
    question = await desk.ask()
    with stage.untouched():
        with pytest.raises(MCPError, match="requestState"):
            await question.answer(arguments={"service": "web"})
        question.state = question.id
        with pytest.raises(MCPError, match="requestState"):
            await question.answer()


async def test_a_right_withdrawn_meanwhile_ends_the_question(desk, stage):
    question = await desk.ask()
    with stage.untouched():
        stage.configure(rules=RULES[:1])
        with pytest.raises(RefusedError, match="alice may not restart api"):
            await question.answer()
        stage.configure()
        with pytest.raises(RefusedError, match="no longer open"):
            await question.answer()


@pytest.mark.parametrize("change", ["restart_by_hand", "stop_by_hand"])
async def test_a_service_that_changed_since_the_summary_is_left_alone(desk, stage, change):
    question = await desk.ask()
    getattr(stage, change)("api")
    with stage.untouched(), pytest.raises(RefusedError, match="Since the summary, api was"):
        await question.answer()


async def test_of_yeses_that_race_through_two_processes_one_wins(desk, stage):
    async with stage.desk() as other:
        first, second = await desk.ask(), await other.ask("bob")
        before = stage.starts()
        answers = [question.answer(desk=at) for question in (first, second) for at in (desk, other)]
        results = await asyncio.gather(*answers, return_exceptions=True)
    assert [result["outcome"] for result in results if isinstance(result, dict)] == ["restarted"]
    assert sum(isinstance(result, RefusedError) for result in results) == 3
    assert stage.starts() == before + 1


async def test_a_service_under_way_takes_no_other_request(desk, stage):
    slow, question = stage.flag("api.slow"), await desk.ask()
    restart = asyncio.create_task(question.answer())
    await desk.reaches(question.id, "acting")
    with pytest.raises(RefusedError, match="alice's restart of api on web-1 is under way"):
        await desk.ask("bob")
    assert (await desk.restart("bob", "web"))["outcome"] == "restarted"
    slow.unlink()
    assert (await restart)["outcome"] == "restarted"


async def test_a_service_that_dies_a_second_later_is_unhealthy_and_can_be_tried_again(desk, stage):
    stage.configure(watch_seconds=20, cooldown={})
    dies = stage.flag("web.dies")
    result = await desk.restart(service="web")
    assert result["outcome"] == "unhealthy"
    assert result["message"] == "web on web-1 was restarted, but it exited with status 7."
    assert "cannot go on, password=[masked]" in result["last_log_lines"]
    dies.unlink()
    stage.configure(cooldown={})
    assert (await desk.restart(service="web"))["outcome"] == "restarted"


async def test_a_cancelled_call_cancels_neither_the_restart_nor_its_record(desk, stage):
    slow, question = stage.flag("api.slow"), await desk.ask()
    with anyio.CancelScope() as call_scope:

        async def leave(progress, _total, _message):
            if progress == 2:
                call_scope.cancel()

        await question.answer(progress_callback=leave)
    slow.unlink()
    assert call_scope.cancelled_caught
    assert (await desk.operation(question.id))["outcome"] == "restarted"


async def test_an_older_client_is_asked_within_the_call(stage):
    seen, before = [], stage.starts()
    async with stage.client(mode="legacy", elicitation_callback=answering(YES, seen)) as client:
        result = await call(client, "restart_service", service="api")
    assert (result["outcome"], [question.message for question in seen]) == (
        "restarted",
        [result["summary"]],
    )
    wait_until(lambda: stage.starts() == before + 1)
