"""The tables as they are now. Change one only together with a migration.

Times are seconds since the epoch. Of a secret, only its digest is stored.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    text,
)

metadata = MetaData()
_SAID = text("words IS NOT NULL")


def _owner() -> Column[str]:
    return Column(
        "user_name", ForeignKey("users.name", ondelete="CASCADE"), nullable=False, index=True
    )


users = Table(
    "users",
    metadata,
    Column("name", Text, primary_key=True),
    Column("password_hash", Text),
)

personal_tokens = Table(
    "personal_tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    _owner(),
    Column("created_at", Double, nullable=False),
)

sign_in_links = Table(
    "sign_in_links",
    metadata,
    Column("digest", Text, primary_key=True),
    _owner(),
    Column("expires_at", Double, nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    _owner(),
    Column("expires_at", Double, nullable=False),
    # What an OpenID provider vouched for at sign-in.
    Column("groups", JSON, nullable=False),
)

conversations = Table(
    "conversations",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False, index=True),
    Column("title", Text, nullable=False),
    Column("updated_at", Double, nullable=False),
)

events = Table(
    "events",
    metadata,
    Column("conversation_id", ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True),
    Column("id", BigInteger, primary_key=True),
    Column("turn_id", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("body", Text, nullable=False),
    # A question or an answer, case-folded for searching. Most events have neither.
    Column("words", Text),
    Index("ix_events_said", "conversation_id", sqlite_where=_SAID, postgresql_where=_SAID),
)

jobs = Table(
    "jobs",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("body", Text),
    Column("created_at", Double, nullable=False, index=True),
    # When a hub may next claim the job. Null once it is done.
    Column("due_at", Double, index=True),
    Column("attempts", Integer, nullable=False),
)

investigations = Table(
    "investigations",
    metadata,
    Column("id", Text, primary_key=True),
    Column("sender", Text, nullable=False),
    Column("host", Text),
    Column("service", Text),
    Column("skipped", Text),
    Column("created_at", Double, nullable=False, index=True),
    Column("resolved_at", Double),
    Column("report", Text),
)

alerts = Table(
    "alerts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("investigation_id", ForeignKey("investigations.id", ondelete="CASCADE"), index=True),
    Column("name", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("service", Text),
    Column("severity", Text, nullable=False),
    Column("summary", Text, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("resolved_at", Double, index=True),
)

alert_posts = Table(
    "alert_posts",
    metadata,
    Column(
        "investigation_id", ForeignKey("investigations.id", ondelete="CASCADE"), primary_key=True
    ),
    Column("platform", Text, primary_key=True),
    Column("sent", Text, nullable=False),
)

hosts = Table(
    "hosts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("public_key", Text, nullable=False),
    Column("labels", JSON, nullable=False),
)

host_invitations = Table(
    "host_invitations",
    metadata,
    Column("name", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("labels", JSON, nullable=False),
    Column("expires_at", Double, nullable=False),
)

host_links = Table(
    "host_links",
    metadata,
    Column("host", ForeignKey("hosts.name", ondelete="CASCADE"), primary_key=True),
    Column("servers", Text, primary_key=True),
    Column("session", Text),
)
