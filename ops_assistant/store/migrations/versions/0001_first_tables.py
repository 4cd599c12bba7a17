import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "users", sa.Column("name", sa.Text, primary_key=True), sa.Column("password_hash", sa.Text)
    )
    _create_secrets("personal_tokens", sa.Column("created_at", sa.Double, nullable=False))
    _create_secrets("sign_in_links", sa.Column("expires_at", sa.Double, nullable=False))
    _create_secrets(
        "sessions",
        sa.Column("expires_at", sa.Double, nullable=False),
        sa.Column("groups", sa.JSON, nullable=False),
    )
    op.create_table(
        "conversations",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False, index=True),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("updated_at", sa.Double, nullable=False),
    )
    conversation = sa.ForeignKey("conversations.id", ondelete="CASCADE")
    op.create_table(
        "events",
        sa.Column("conversation_id", sa.Text, conversation, primary_key=True),
        sa.Column("id", sa.BigInteger, primary_key=True),
        sa.Column("turn_id", sa.Text, nullable=False),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("words", sa.Text),
    )
    said = sa.text("words IS NOT NULL")
    op.create_index(
        "ix_events_said", "events", ["conversation_id"], sqlite_where=said, postgresql_where=said
    )


def _create_secrets(table: str, *columns: sa.schema.SchemaItem) -> None:
    user = sa.ForeignKey("users.name", ondelete="CASCADE")
    op.create_table(
        table,
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("user_name", sa.Text, user, nullable=False, index=True),
        *columns,
    )
