from ops_common.settings.base import Section


class ModelSettings(Section):
    name: str | None = None
    """The language model. Without one, the built-in planner answers and nothing is sent out."""
    base_url: str | None = None
    """Any OpenAI-compatible endpoint. The key comes from `OPENAI_API_KEY`."""
