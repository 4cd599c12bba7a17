from dataclasses import dataclass, field

from ops_assistant.accounts.spare import SpareSecrets
from ops_assistant.conversations.service import Conversations
from ops_assistant.fleet.fleet import Fleet
from ops_assistant.store.database import Database
from ops_common.access import Access
from ops_common.settings import Settings


@dataclass(frozen=True)
class Hub:
    """The parts that a channel works with."""

    settings: Settings
    url: str
    """Where people reach the hub, with no slash at the end."""
    access: Access
    database: Database
    fleet: Fleet
    conversations: Conversations
    spare_links: SpareSecrets = field(default_factory=SpareSecrets)
    spare_sessions: SpareSecrets = field(default_factory=SpareSecrets)
