"""A model that fails never costs the answer."""

import pytest

from tests.model.chat import notices
from tests.support.program import free_port
from tests.support.scripted_model import DONE, HANG_UP, Failure, Raw, call, chunk, fragment

WHOLE_CALL = fragment("echo", '{"text": "a"}', index=0, id="x")

FAILURES = {
    "down": (Failure(503), "HTTP 503"),
    "rate-limited": (Failure(429, headers={"Retry-After": 100}), "rate-limited"),
    "limited until a date": (Failure(429, headers={"Retry-After": "Fri, 1 Jan 2100"}), "429"),
    "unknown model": (Failure(404), "model.name"),
    "vLLM without a parser": (Failure(400, "Set --enable-auto-tool-choice"), "--tool-call-parser"),
    "llama.cpp without jinja": (Failure(500, "tools param requires --jinja"), "Start llama.cpp"),
    "hangs up": (Raw(WHOLE_CALL, HANG_UP), "broke off"),
    "just ends": (Raw(WHOLE_CALL), "broke off"),
    "error in the stream": (Raw(WHOLE_CALL, {"error": {"message": "Overloaded"}}), "Overloaded"),
    "not JSON": (Raw("data: {oops\n\n"), "base_url"),
    "not a chunk": (Raw({"choices": "none"}), "base_url"),
    "a web page": (Raw("<html>", content_type="text/html"), "base_url"),
    "empty": (Raw(chunk("stop"), DONE), "empty"),
    "filtered": (Raw(WHOLE_CALL, chunk("content_filter"), DONE), "content filter"),
    "a flood of calls": ([call("echo", text=str(n)) for n in range(100)], "more than 32 calls"),
    "endless text": (Raw(*[chunk(content="again " * 1000)] * 100, 600), "does not end"),
}
SILENCES = {
    "from the start": Raw(600),
    "after some text": Raw(chunk(content="The cause"), 600),
    "but for keep-alives": Raw(*[": keep-alive\n\n", chunk(content=""), 0.05] * 10_000),
}


def assert_handed_over(turn, cause):
    assert (turn.ended.reason, turn.ended.planner) == ("answered", "built-in")
    assert "built-in planner" in turn.ended.answer
    assert cause in notices(turn)


@pytest.mark.parametrize(("reply", "cause"), FAILURES.values(), ids=FAILURES)
async def test_a_failure_hands_over_and_runs_no_call(chat, model, reply, cause):
    model.script(then=reply)
    assert_handed_over(await chat.ask(), cause)
    assert chat.ran == []
    assert len(model.requests) <= 2


@pytest.mark.parametrize("reply", SILENCES.values(), ids=SILENCES)
async def test_silence_hands_over(chat_with, model, reply):
    chat = await chat_with(timeout_seconds=0.3)
    model.script(reply)
    assert_handed_over(await chat.ask(), "model.timeout_seconds")


@pytest.mark.parametrize(
    "event",
    [
        {"type": "error", "message": "Overloaded"},
        {"type": "response.failed", "response": {"error": {"message": "Overloaded"}}},
    ],
)
async def test_a_failed_response_hands_over(chat_with, model, event):
    chat = await chat_with(api="responses")
    model.script(Raw(event))
    assert_handed_over(await chat.ask(), "Overloaded")


async def test_a_model_that_is_not_running_hands_over(chat_with):
    chat = await chat_with(base_url=f"http://127.0.0.1:{free_port()}/v1")
    assert_handed_over(await chat.ask(), "Cannot reach the model")


async def test_a_key_that_cannot_be_sent_hands_over(chat_with, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "“pasted”")
    model.script("Hello.")
    assert_handed_over(await (await chat_with()).ask(), "OPENAI_API_KEY")


async def test_one_hiccup_is_retried(chat, model):
    model.script(Failure(429, headers={"Retry-After": 0}), "Fine.")
    assert (await chat.ask()).ended.answer == "Fine."


async def test_the_handover_lasts_for_the_turn_only(chat, model):
    model.script(call("echo", text="seen"), Failure(400), "Back again.")
    turn = await chat.ask("how is the cpu?")
    assert [step.planner for step in turn.steps] == ["model", "built-in", "built-in"]
    assert (await chat.ask()).ended.answer == "Back again."


async def test_the_handover_is_told_in_the_persons_language(chat, model):
    model.script(Failure(400))
    assert "内置规划器" in (await chat.ask("内存怎么样")).ended.answer


async def test_slash_commands_never_reach_the_model(chat, model):
    model.script("Hello.")
    turn = await chat.ask("/help")
    assert (turn.ended.planner, notices(turn), model.requests) == ("built-in", "", [])


async def test_a_model_that_goes_in_circles_is_ended_with_the_evidence(chat, model):
    model.script(*[call("echo", text="ping"), call("read_log", lines=1)] * 50)
    turn = await chat.ask()
    assert (turn.ended.reason, len(model.requests)) == ("repeating", 5)
    assert "request 0 to 10.0.0.7 timed out" in turn.ended.answer
