"""The context budget, and tools that are looked up."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ops_assistant.agent.events import ResultShortened, StepPlanned, ToolCall, TurnStarted
from ops_assistant.agent.shortening import shorten
from ops_assistant.agent.tools import Tool
from ops_assistant.agent.turn import Turn
from ops_assistant.planners.model.schemas import definition
from ops_assistant.planners.model.tokens import estimate
from tests.model.chat import log_lines, notices
from tests.support.scripted_model import DONE, Failure, Raw, call, chunk, offered, tool_results

MANY_TOOLS = [(f"gauge_{n}", f"Reads gauge number {n}. " * 8) for n in range(120)]
OVERFLOWS = {
    "OpenAI": Failure(400, {"message": "Too long.", "code": "context_length_exceeded"}),
    "llama.cpp": Failure(400, {"type": "exceed_context_size_error", "n_ctx": 8192}),
    "vLLM": Failure(400, "This model's maximum context length is 8192 tokens."),
    "Anthropic": Failure(400, "prompt is too long: 30000 tokens > 8192 maximum"),
    "Gemini": Failure(400, "The input token count (30000) exceeds the maximum."),
    "a proxy": Failure(413),
    "in the stream": Raw({"error": {"code": "context_length_exceeded"}}),
}


def size(request):
    return estimate(str(request["messages"])) + estimate(request["tools"])


def said(request):
    return [message["content"] for message in request["messages"][1:] if message["role"] != "tool"]


async def test_a_huge_result_is_shortened_and_people_can_see_how(chat_with, model):
    chat = await chat_with(context_tokens=8000)
    model.script([call("read_log", lines=5000), call("echo", text="small")], "Done.")
    turn = await chat.ask()
    large, small = tool_results(model.requests[1])
    assert 6000 < size(model.requests[1]) < 7400
    assert json.loads(small) == {"text": "small"}
    seen = json.loads(large)
    assert (seen["total"], seen["truncated"], seen["matches"][0]) == (5000, True, log_lines(1)[0])
    assert turn.of(ResultShortened) == [ResultShortened(call_id=turn.calls[0].id, output=large)]


async def test_old_results_shrink_first(chat_with, model):
    chat = await chat_with(context_tokens=8000)
    reads = [call("read_log", lines=90, tag=tag) for tag in "abc"]
    model.script(reads[0], "First answer.", *reads[1:], "Second answer.")
    await chat.ask("first question")
    await chat.ask("second question")
    last_turn, newest = tool_results(model.requests[-2])
    assert "Left out" in last_turn
    assert json.loads(newest)["matches"] == log_lines(90, "b")
    last_step, newest = tool_results(model.requests[-1])
    assert json.loads(last_step)["truncated"]
    assert json.loads(newest)["matches"] == log_lines(90, "c")
    assert {"first question", "First answer."} <= set(said(model.requests[-1]))


async def test_a_long_conversation_keeps_its_start_and_its_end(chat_with, model):
    chat = await chat_with(context_tokens=8000)
    for n in range(30):
        model.script(call("read_log", lines=200), f"答案 {n}。" + "很长" * 150)
        assert (await chat.ask(f"question {n}")).ended.planner == "model"
        assert max(map(size, model.requests)) < 7400
        if n == 0:
            start = model.requests[0]
    for request in model.requests:
        assert (request["messages"][0], request["tools"]) == (start["messages"][0], start["tools"])
        assert "question 28" in said(request)
        assert "question 0" not in said(request)


async def test_each_request_extends_the_last_while_there_is_room(chat, model):
    model.script(call("echo"), "One.", call("read_log", lines=20), "Two.")
    await chat.ask()
    await chat.ask()
    for before, after in zip(model.requests, model.requests[1:], strict=False):
        assert after["messages"][: len(before["messages"])] == before["messages"]


async def test_the_oldest_turns_leave_in_strides(chat, model):
    model.script(then="Fine.")
    for n in range(41):
        await chat.ask(f"question {n}")
    starts = [said(request)[0] for request in model.requests]
    assert starts == ["question 0"] * 30 + ["question 10"] * 10 + ["question 20"]


async def test_many_steps_of_many_calls_fit(chat_with, model):
    chat = await chat_with(context_tokens=8000)
    steps = [[call("read_log", lines=200, tag=f"{i}{j}") for j in range(8)] for i in range(10)]
    model.script(*steps, "Done.")
    assert (await chat.ask()).ended.answer == "Done."
    assert max(map(size, model.requests)) < 7600


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize("reason", [None, "stopped", "interrupted"])
async def test_calls_without_a_result_still_get_a_reply(chat_with, model, api, reason):
    chat = await chat_with(api=api)
    step = StepPlanned(planner="model", calls=(ToolCall(id="lost", name="echo"),))
    chat.turns = [Turn("old", lambda _: None, [TurnStarted(user="alice", text="before"), step])]
    if reason:
        chat.turns[0].end(reason, "Stopped.")
    model.script("Fine.")
    assert (await chat.ask()).ended.answer == "Fine."
    assert "No result" in tool_results(model.requests[0])[0]


@pytest.mark.parametrize("overflow", OVERFLOWS.values(), ids=OVERFLOWS)
async def test_an_overflow_is_retried_smaller_and_remembered(chat, model, overflow):
    for expected in (range(3, 7), [2]):
        script = (call("read_log", lines=2000), "Done.")
        model.script(*script, refuse=lambda request: size(request) > 8192 and overflow)
        assert (await chat.ask()).ended.answer == "Done."
        assert len(model.requests) in expected


async def test_an_overflow_without_end_hands_over(chat, model):
    model.script(then=OVERFLOWS["OpenAI"])
    assert "model.context_tokens" in notices(await chat.ask())


async def test_a_question_too_long_for_the_context_is_not_cut(chat_with, model):
    chat = await chat_with(context_tokens=8000)
    model.script("Hello.")
    assert "Shorten it" in notices(await chat.ask("错" * 8000))
    assert model.requests == []
    assert (await chat.ask("and now?")).ended.answer == "Hello."


@pytest.mark.parametrize(("tokens_read", "warned"), [(2048, True), (14_000, False)])
async def test_a_server_that_drops_text_silently_is_noticed(chat, model, tokens_read, warned):
    answer = Raw(chunk(content="Done."), {"usage": {"prompt_tokens": tokens_read}}, DONE)
    model.script(call("read_log", lines=400), answer)
    assert ("OLLAMA_CONTEXT_LENGTH" in notices(await chat.ask())) == warned


@pytest.mark.parametrize("context_tokens", [8000, 200_000])
async def test_with_many_tools_the_rest_are_looked_up(chat_with, model, context_tokens):
    tools = [*MANY_TOOLS, ("list_silences", "Shows which alerts are muted. " * 8)]
    chat = await chat_with(tools, context_tokens=context_tokens)
    model.script(call("find_tools", query="muted alerts"), call("list_silences", text="a"), "Done.")
    await chat.ask()
    before, after, _ = map(offered, model.requests)
    assert (before[0], before[-1]) == ("diagnose", "find_tools")
    assert len(before) <= 33
    assert after == [*before, "list_silences"]
    assert chat.ran == ["a"]


def test_schemas_are_made_acceptable_to_every_provider():
    schema = {
        "title": "Arguments",
        "anyOf": [{"required": ["title"]}],
        "properties": {
            "title": {"type": "string", "maxLength": 100_000, "default": {"title": 1}},
            "tags": {"anyOf": [{"type": "array"}, {"type": "null"}]},
        },
    }
    assert definition(Tool("t", "", schema, read_only=True))["parameters"] == {
        "type": "object",
        "properties": {
            "title": {"type": "string", "default": {"title": 1}},
            "tags": {"anyOf": [{"type": "array", "items": {}}, {"type": "null"}]},
        },
    }


def test_shortened_text_keeps_its_last_words():
    text = shorten("\n".join([*log_lines(200), "FATAL out of memory"]), 500, len)
    assert text.startswith(log_lines(1)[0])
    assert text.endswith("FATAL out of memory")


texts = st.builds(str.__mul__, st.text(max_size=3), st.integers(0, 300))
json_values = st.recursive(
    st.integers() | texts,
    lambda inner: st.lists(inner, max_size=8) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=12,
)


@given(json_values.map(json.dumps) | texts, st.integers(20, 600))
def test_anything_is_shortened_to_its_limit_and_the_cut_is_marked(output, limit):
    result = shorten(output, limit, len)
    assert len(result) <= limit
    if len(output) <= limit:
        assert result == output
    else:
        assert "left out" in result or json.loads(result) == json.loads(output)
