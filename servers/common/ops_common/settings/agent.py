from pydantic import Field

from ops_common.settings.base import Section


class AgentSettings(Section):
    max_steps: int = Field(default=12, ge=2)
    """How many rounds of tool calls one question may take."""
    max_seconds: float = Field(default=180, gt=0)
    """How long one question may take, not counting the wait for a person or a restart."""
