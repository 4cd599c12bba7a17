"""The ways in which providers are reported to differ, each played by the scripted endpoint."""

import asyncio
import json
import threading

import pytest

from ops_assistant.agent.events import TextDelta, Usage
from tests.model.chat import notices, outputs
from tests.support.program import free_port
from tests.support.scripted_model import (
    DONE,
    Call,
    Failure,
    Raw,
    call,
    chunk,
    fragment,
    tool_results,
)

A, B = '{"text": "a"}', '{"text": "b"}'
SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}

TWO_CALLS = {
    "pieces that interleave": [
        fragment("echo", "", index=0, id="x"),
        fragment("echo", "", index=1, id="y"),
        fragment(arguments=A[:5], index=0),
        fragment(arguments=B, index=1),
        fragment(arguments=A[5:], index=0),
    ],
    "Ollama: all at index 0": [
        fragment("echo", A, index=0, id="x"),
        fragment("echo", B, index=0, id="y"),
    ],
    "all at index 0, no ids": [fragment("echo", A, index=0), fragment("echo", B, index=0)],
    "Gemini: no index": [
        fragment("echo", A[:5], id="x"),
        fragment(arguments=A[5:]),
        fragment("echo", B, id="y"),
    ],
    "no index, empty ids": [fragment("echo", A, id=""), fragment("echo", B, id="")],
    "one id for both": [fragment("echo", A, index=0, id="x"), fragment("echo", B, index=1, id="x")],
    "id and name in every piece": [
        fragment("echo", A[:5], index=0, id="x"),
        fragment("echo", A[5:], index=0, id="x"),
        fragment("echo", "", index=0, id="x"),
        fragment("echo", B, index=1, id="y"),
    ],
    "arguments as objects": [
        fragment("echo", json.loads(A), index=0, id="x"),
        fragment("echo", json.loads(B), index=1, id="y"),
    ],
    "Azure: chunks with no choice or no delta": [
        {"choices": [], "prompt_filter_results": []},
        fragment("echo", A, index=0, id="x"),
        {"choices": [{"index": 0, "content_filter_results": {}}]},
        chunk(content=None, tool_calls=None),
        fragment("echo", B, index=1, id="y"),
    ],
}


def assistant_messages(request):
    return [message for message in request["messages"] if message["role"] == "assistant"]


@pytest.mark.parametrize("chunks", TWO_CALLS.values(), ids=TWO_CALLS)
@pytest.mark.parametrize("ending", [[chunk("stop")], [DONE]], ids=["stop", "only DONE"])
async def test_calls_are_put_together(chat, model, chunks, ending):
    model.script(Raw(*chunks, *ending), "Done.")
    turn = await chat.ask()
    assert turn.ended.answer == "Done."
    assert [json.loads(text)["text"] for text in tool_results(model.requests[1])] == ["a", "b"]


async def test_an_id_that_comes_again_is_replaced(chat, model):
    def numbered_from_zero(arguments):
        return Raw(fragment("echo", arguments, index=0, id="call_0"), DONE)

    model.script(numbered_from_zero(A), numbered_from_zero(B), "1", numbered_from_zero(A), "2")
    assert [(await chat.ask()).ended.answer for _ in range(2)] == ["1", "2"]
    assert chat.ran == ["a", "b", "a"]
    assert chat.turns[0].calls[0].id == "call_0"


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        (Call("echo", '{"text": "a'), "not valid JSON"),
        (Call("echo", '{"text": NaN}'), "not valid JSON"),
        (Call("echo", '{"text": "\\ud800"}'), "not valid JSON"),
        (Call("echo", "[" * 5000), "not valid JSON"),
        (Call("echo", '["a"]'), "must be a JSON object"),
        (call("read_log", lines="many"), "lines"),
        (call("functions.run shell"), "Use: diagnose, echo, read_log"),
        (call(""), "Use: diagnose, echo, read_log"),
    ],
)
async def test_a_bad_call_goes_back_to_the_model(chat_with, model, api, bad, complaint):
    chat = await chat_with(api=api)
    model.script(bad, call("echo", text="mended"), "Done.")
    assert (await chat.ask()).ended.answer == "Done."
    (result,) = tool_results(model.requests[1])
    assert result.startswith("Error: ")
    assert complaint in result
    assert chat.ran == ["mended"]


@pytest.mark.parametrize("arguments", ["", " ", "null"])
async def test_empty_arguments_mean_none(chat, model, arguments):
    model.script(Call("echo", arguments), "Done.")
    assert (await chat.ask()).ended.answer == "Done."
    assert chat.ran == [""]


async def test_no_call_runs_from_a_reply_that_was_cut_off(chat, model):
    model.script(Raw(fragment("echo", A, index=0, id="x"), chunk("length"), DONE), "Done.")
    assert "length limit" in outputs(await chat.ask())[0]
    assert chat.ran == []


async def test_an_answer_that_was_cut_off_says_so(chat, model):
    model.script(Raw(chunk(content="The cause is"), chunk("length"), DONE))
    turn = await chat.ask()
    assert turn.ended.answer == "The cause is"
    assert "incomplete" in notices(turn)


@pytest.mark.parametrize(
    "thinking",
    [
        chunk(reasoning="Hmm."),
        chunk(reasoning_content="Hmm."),
        chunk(content="<think>Hmm.</think>"),
    ],
)
async def test_thinking_is_not_the_answer(chat, model, thinking):
    model.script(Raw(thinking, chunk(content="Fine."), DONE))
    assert (await chat.ask()).ended.answer == "Fine."


async def test_deepseek_gets_its_reasoning_back_on_every_message(chat, model):
    def deepseek(request):
        if any("reasoning_content" not in said for said in assistant_messages(request)):
            return Failure(400, "The reasoning_content in the thinking mode must be passed back.")
        return None

    thoughts = [chunk(reasoning_content="Let me "), chunk(reasoning_content="look.")]
    model.script(Raw(*thoughts, fragment("echo", A, id="x"), DONE), "Done.", refuse=deepseek)
    await chat.ask("/help")
    assert (await chat.ask()).ended.answer == "Done."
    returned = [said["reasoning_content"] for said in assistant_messages(model.requests[-1])]
    assert returned == ["", "Let me look."]


@pytest.mark.parametrize(
    "first",
    [
        [fragment("echo", A, id="x", extra_content=SIGNATURE)],
        [fragment("echo", A, id="x"), fragment(extra_content=SIGNATURE)],
        [fragment(extra_content=SIGNATURE), fragment("echo", A, id="x")],
    ],
    ids=["with the call", "after it", "before it"],
)
async def test_gemini_gets_its_signature_back(chat_with, model, first):
    chat = await chat_with()
    model.script(Raw(*first, fragment("echo", B, id="y"), chunk("stop")), then="Done.")
    await chat.ask()
    signed, unsigned = assistant_messages(model.requests[1])[0]["tool_calls"]
    assert signed["extra_content"] == SIGNATURE
    assert "extra_content" not in unsigned

    another = await chat_with(name="another")
    another.turns = chat.turns
    await another.ask()
    assert "extra_content" not in json.dumps(model.requests[-1])


async def test_only_fields_that_every_model_takes_are_sent(chat, model):
    model.script("Hello.")
    await chat.ask()
    assert set(model.requests[0]) == {"model", "messages", "tools", "stream", "stream_options"}


async def test_options_add_and_remove_fields(chat_with, model):
    chat = await chat_with(options={"temperature": 0.2, "stream_options": None})
    model.script("Hello.")
    await chat.ask()
    assert model.requests[0]["temperature"] == 0.2
    assert "stream_options" not in model.requests[0]


@pytest.mark.parametrize(
    ("api", "is_refused", "complaint"),
    [
        (
            "chat",
            lambda request: request.get("reasoning_effort") != "none",
            "Function tools with reasoning_effort are not supported. Use /v1/responses.",
        ),
        ("chat", lambda request: "stream_options" in request, "Unknown field: stream_options"),
        ("responses", lambda request: "include" in request, "Encrypted content is not supported."),
    ],
)
async def test_a_refused_field_is_mended_once(chat_with, model, api, is_refused, complaint):
    chat = await chat_with(api=api)
    model.script(call("echo"), "Done.", refuse=lambda r: is_refused(r) and Failure(400, complaint))
    assert (await chat.ask()).ended.answer == "Done."
    assert len(model.requests) == 3


async def test_a_model_that_needs_the_responses_api_names_the_setting(chat, model):
    model.script(then=Failure(400, "Unsupported value for 'reasoning_effort'."))
    assert "Set model.api to responses" in notices(await chat.ask())


async def test_the_responses_api_stores_nothing_and_gets_its_reasoning_back(chat_with, model):
    chat = await chat_with(api="responses")
    model.script(["Looking.", call("echo", text="a"), call("echo", text="b")], "Done.")
    await chat.ask("/help")
    turn = await chat.ask()
    assert turn.ended.answer == "Done."
    assert turn.ended.usage == Usage(input_tokens=200, output_tokens=20)
    request = model.requests[1]
    assert request["store"] is False
    assert not any(tool["strict"] for tool in request["tools"])
    assert [item.get("type") or item["role"] for item in request["input"]] == [
        *("user", "assistant", "user", "reasoning", "message"),
        *["function_call"] * 2,
        *["function_call_output"] * 2,
    ]
    assert request["input"][3]["encrypted_content"] == "c2VhbGVk"


async def test_a_model_that_says_it_is_reasoning_may_be_silent(chat_with, model):
    chat = await chat_with(api="responses", timeout_seconds=1)
    model.script(
        Raw(
            {"type": "response.output_item.added", "item": {"type": "reasoning"}},
            1.3,
            {"type": "response.output_text.delta", "delta": "Done."},
            {"type": "response.completed", "response": {}},
        )
    )
    assert (await chat.ask()).ended.answer == "Done."


async def test_text_streams_at_once_and_then_in_batches(chat, model):
    def streamed():
        return [delta.text for turn in chat.turns for delta in turn.of(TextDelta)]

    go_on = threading.Event()
    model.script(Raw(chunk(content="First"), *[chunk(content=" 字")] * 500, go_on, DONE))
    asking = asyncio.create_task(chat.ask())
    async with asyncio.timeout(9):
        while "".join(streamed()) != "First" + " 字" * 500:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    go_on.set()
    await asking
    assert streamed()[0] == "First"
    assert len(streamed()) < 50


async def test_the_key_is_sent_and_never_shown(chat_with, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "correct-horse\n")
    chat = await chat_with()
    model.script(Failure(401, "Incorrect: correct-horse"))
    turn = await chat.ask()
    assert model.headers[0]["Authorization"] == "Bearer correct-horse"
    assert "OPENAI_API_KEY" in notices(turn)
    assert "correct-horse" not in str(turn.events)


async def test_a_local_model_is_reached_without_the_proxy(chat_with, model, monkeypatch):
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    model.script("Hello.")
    assert (await (await chat_with()).ask()).ended.answer == "Hello."
