"""Counts tokens without the model's tokenizer, which an endpoint does not give out."""

import string

from pydantic_core import to_json

from ops_assistant.agent.events import Usage
from ops_assistant.planners.model.exchange import Prompt

SMALLEST_WINDOW = 2048

_MARKS_TO_SPACES = bytes.maketrans(b'":,', b"   ")
_LETTERS = (string.ascii_letters + " ").encode()
_DIGITS = string.digits.encode()
_ASCII = bytes(range(128))


def estimate(value: object) -> int:
    """Errs high. Logs are dense: many tokenizers spend a token on each digit."""
    data = value.encode() if isinstance(value, str) else to_json(value)
    dense = data.translate(None, _LETTERS)
    rest = dense.translate(None, _DIGITS)
    foreign = len(rest.translate(None, _ASCII))
    letters, digits, marks = len(data) - len(dense), len(dense) - len(rest), len(rest) - foreign
    return round(letters * 0.27 + digits * 1.3 + marks * 0.6 + foreign * 0.45)


def prompt_room(context_tokens: int) -> int:
    """What is left once the answer has its share."""
    return context_tokens * 7 // 8


def dropped_text(prompt: Prompt, usage: Usage) -> str | None:
    """A warning, if the server read fewer tokens than there were words. Ollama does so silently."""
    if usage.input_tokens < SMALLEST_WINDOW // 2:
        return None
    texts = [prompt.instructions, *(tool["description"] for tool in prompt.tools)]
    for message in prompt.messages:
        texts += [message] if isinstance(message, str) else [text for _, text in message.results]
    words = len(" ".join(texts).encode().translate(_MARKS_TO_SPACES).split())
    if usage.input_tokens >= words * 0.9:
        return None
    return (
        "The model's server dropped part of what it was sent. Give the model a larger window "
        "(OLLAMA_CONTEXT_LENGTH for Ollama), and set model.context_tokens to match."
    )
