from typing import Literal

from pydantic import Field, HttpUrl, JsonValue

from ops_common.settings.base import Section


class ModelSettings(Section):
    name: str | None = None
    """The language model. Without one, the built-in planner answers and nothing is sent out."""
    base_url: HttpUrl | None = None
    """Any OpenAI-compatible endpoint. Its key, if it needs one, comes from `OPENAI_API_KEY`."""
    api: Literal["chat", "responses"] = "chat"
    """Chat Completions, or the Responses API, which some models need in order to call tools."""
    context_tokens: int = Field(default=32_000, ge=4_000)
    """The most that one request and its answer may hold. Keep it within the model's window."""
    timeout_seconds: float = Field(default=10, gt=0)
    """How long the model may stay silent before the built-in planner takes over."""
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """More fields for every request, such as `temperature` or `reasoning_effort`."""
