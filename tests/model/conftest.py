from contextlib import AsyncExitStack

import pytest

from tests.model.chat import chatting
from tests.support.scripted_model import ScriptedModel


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture(autouse=True)
def _no_ambient_provider(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)


@pytest.fixture
async def chat_with(tmp_path, model):
    """Opens a chat. Keywords are model settings, apart from `extra_tools` and `sections`."""
    async with AsyncExitStack() as stack:

        def open_chat(extra_tools=(), sections=None, **settings):
            sections = {"model": model.settings | settings} | (sections or {})
            return stack.enter_async_context(chatting(tmp_path, extra_tools, **sections))

        yield open_chat


@pytest.fixture
async def chat(chat_with):
    return await chat_with()
