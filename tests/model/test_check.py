import pytest

from ops_assistant.planners.model.check import check_model
from ops_common.errors import UserError
from ops_common.settings import Settings
from tests.support.scripted_model import DONE, Call, Failure, Raw, call, chunk

PROBE = call("get_uptime")
READS_4K = Raw(chunk(content="3 days."), {"usage": {"prompt_tokens": 4096}}, DONE)


@pytest.mark.parametrize("api", ["chat", "responses"])
async def test_a_model_that_calls_tools_passes(model, api):
    model.script(PROBE, "3 days.")
    assert "called a tool" in await check_model(Settings(model=model.settings | {"api": api}))


@pytest.mark.parametrize(
    ("replies", "fix"),
    [
        (["I cannot know that."], "--tool-call-parser"),
        ([Call("get_uptime", "{oops")], "no valid tool call"),
        ([Failure(401)], "OPENAI_API_KEY"),
        ([PROBE, Failure(400, "Missing signature.")], "Missing signature"),
        ([PROBE, Failure(413)], "window of scripted is too small"),
        ([PROBE, READS_4K], "OLLAMA_CONTEXT_LENGTH"),
    ],
)
async def test_a_failure_names_the_fix(model, replies, fix):
    model.script(*replies)
    with pytest.raises(UserError, match=fix):
        await check_model(Settings(model=model.settings))


async def test_without_a_model_nothing_is_sent(model):
    model.script()
    assert "built-in" in await check_model(Settings(model={"base_url": model.url}))
    assert model.requests == []
