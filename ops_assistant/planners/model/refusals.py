"""Reads a provider's error, and says what to do about it."""

import re
from dataclasses import dataclass

from pydantic_core import to_json

from ops_assistant.planners.model.exchange import ModelError
from ops_common.redaction import MASK, mask
from ops_common.text import clip, one_line

_OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length|prompt is too long"
    r"|input token count|context (window|size)"
)
_WINDOW = re.compile(r'(?:"n_ctx":|maximum context length is |tokens > |allowed \()(\d{3,9})')

# The first that matches the complaint, which starts with the HTTP status, applies.
_ADVICE = {
    r"^40[13] ": "Check OPENAI_API_KEY.",
    r"^429 ": "It is rate-limited, or its quota is spent.",
    r"(use|only supported in) \S*/responses|reasoning_effort": "Set model.api to responses.",
    r"tool.call.parser|auto.tool.choice": (
        "Start vLLM with --enable-auto-tool-choice and --tool-call-parser."
    ),
    r"jinja": "Start llama.cpp with --jinja, and a chat template that knows tools.",
    r"not support tools": "Name a model that can call tools.",
    r"^404 ": "Check model.name, model.api and model.base_url, which usually ends in /v1.",
    r"^5\d\d ": "Check the provider's status, or the model server's log.",
}


class PromptTooLongError(ModelError):
    def __init__(self, window_tokens: int | None = None) -> None:
        super().__init__(
            "The question does not fit the model's context. Shorten it, or raise the model's "
            "window and model.context_tokens."
        )
        self.window_tokens = window_tokens


@dataclass
class RefusedError(Exception):
    body: object
    status: int | None = None
    """None for an error inside a stream."""

    @property
    def complaint(self) -> str:
        return f"{self.status} {to_json(self.body).decode()}".lower()

    def explained(self, key: str) -> ModelError:
        if self.status == 413 or _OVERFLOW.search(self.complaint):
            window = _WINDOW.search(self.complaint)
            return PromptTooLongError(int(window[1]) if window else None)
        said = self.body.get("message", self.body) if isinstance(self.body, dict) else self.body
        # Some providers repeat the key that they refuse.
        quote = clip(mask(one_line(str(said).replace(key, MASK)[:2000])), 300)
        advice = (text for pattern, text in _ADVICE.items() if re.search(pattern, self.complaint))
        status = f" (HTTP {self.status})" if self.status else ""
        return ModelError(
            f'The model failed{status}: "{quote}". {next(advice, "Check the model settings.")}'
        )
