"""Proves that the configured model calls tools, and reads all that it is sent."""

import time
from contextlib import aclosing
from dataclasses import replace

from ops_assistant.agent.tools import Tool
from ops_assistant.planners.model.endpoint import Endpoint
from ops_assistant.planners.model.exchange import Move, Prompt
from ops_assistant.planners.model.refusals import PromptTooLongError
from ops_assistant.planners.model.reply import checked_calls
from ops_assistant.planners.model.schemas import definition
from ops_assistant.planners.model.tokens import dropped_text, prompt_room
from ops_common.errors import UserError
from ops_common.settings import Settings

PROBE = Tool("get_uptime", "How long this host has been up.", {}, read_only=True)
QUESTION = "How long has this host been up? Call get_uptime to find out."
MAX_FILLER_WORDS = 6_000


async def check_model(settings: Settings) -> str:
    """One sentence on what works. Raises `UserError` with the fix. Sends nothing about the host."""
    model = settings.model
    if not model.name:
        return "No model is named, so the built-in planner answers and nothing is sent out."
    prompt = Prompt("Answer with the help of your tools.", [definition(PROBE)], [QUESTION])
    async with aclosing(Endpoint(model)) as endpoint:
        started = time.monotonic()
        draft = await endpoint.complete(prompt)
        seconds = time.monotonic() - started
        calls = list(checked_calls(draft, taken=set()))
        if not calls or any(call.problem for call in calls):
            raise UserError(
                f"{model.name} answers, but made no valid tool call. Name a model that can call "
                "tools. vLLM needs --enable-auto-tool-choice and --tool-call-parser, and "
                "llama.cpp needs --jinja."
            )
        # Providers also refuse the second half of a call, and small windows show only when filled.
        filler = " up" * min(prompt_room(model.context_tokens) - 500, MAX_FILLER_WORDS)
        results = Move(draft.text, [(call, "Up for 3 days.") for call in calls], draft.private)
        prompt = replace(prompt, messages=[f"Ignore this:{filler}\n\n{QUESTION}", results])
        try:
            draft = await endpoint.complete(prompt)
        except PromptTooLongError:
            raise UserError(
                f"The window of {model.name} is too small for model.context_tokens. Give the "
                "model a window of 8,000 tokens or more, and set model.context_tokens to match."
            ) from None
    if problem := dropped_text(prompt, draft.usage):
        raise UserError(problem)
    return f"{model.name} at {endpoint.address} called a tool in {seconds:.1f} s."
