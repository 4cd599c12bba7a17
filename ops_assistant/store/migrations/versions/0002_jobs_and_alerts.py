import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "jobs",
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("body", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False, index=True),
        sa.Column("due_at", sa.Double, index=True),
        sa.Column("attempts", sa.Integer, nullable=False),
    )
    op.create_table(
        "investigations",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("sender", sa.Text, nullable=False),
        sa.Column("host", sa.Text),
        sa.Column("service", sa.Text),
        sa.Column("skipped", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False, index=True),
        sa.Column("resolved_at", sa.Double),
        sa.Column("report", sa.Text),
    )
    op.create_table(
        "alerts",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("investigation_id", sa.Text, _investigation(), index=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("service", sa.Text),
        sa.Column("severity", sa.Text, nullable=False),
        sa.Column("summary", sa.Text, nullable=False),
        sa.Column("started_at", sa.Double, nullable=False),
        sa.Column("resolved_at", sa.Double, index=True),
    )
    op.create_table(
        "alert_posts",
        sa.Column("investigation_id", sa.Text, _investigation(), primary_key=True),
        sa.Column("platform", sa.Text, primary_key=True),
        sa.Column("sent", sa.Text, nullable=False),
    )


def _investigation() -> sa.ForeignKey:
    return sa.ForeignKey("investigations.id", ondelete="CASCADE")
