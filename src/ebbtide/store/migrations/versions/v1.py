"""Format version 1."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    """Create the tables."""
    op.create_table(
        "learners",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("settings", sa.Text),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "events",
        sa.Column("learner", sa.Integer, sa.ForeignKey("learners.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("id", sa.Text),
        sa.Column("item", sa.Text),
        sa.Column("cue", sa.Text),
        sa.Column("time", sa.BigInteger),
        sa.Column("grade", sa.SmallInteger),
        sa.Column("format", sa.Text),
        sa.Column("options", sa.SmallInteger),
        sa.Column("feedback", sa.Boolean),
        sa.Column("duration_ms", sa.Double),
        sa.Column("deck", sa.Text),
        sa.Column("response", sa.Text),
        sa.Column("p", sa.Double),
        sa.Column("target", sa.Text),
        sqlite_with_rowid=False,
    )
    amending = sa.text("target IS NOT NULL")
    op.create_index(
        "amendments",
        "events",
        ["learner", "position"],
        sqlite_where=amending,
        postgresql_where=amending,
    )
    op.create_table(
        "blocks",
        sa.Column("learner", sa.Integer, sa.ForeignKey("learners.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "snapshots",
        sa.Column("learner", sa.Integer, sa.ForeignKey("learners.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "decks",
        sa.Column("learner", sa.Integer, sa.ForeignKey("learners.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("exam", sa.Text),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
    )
    op.create_table(
        "cards",
        sa.Column("learner", sa.Integer, primary_key=True),
        sa.Column("deck", sa.Integer, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("item", sa.Text, nullable=False),
        sa.Column("cue", sa.Text, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("answer", sa.Text, nullable=False),
        sa.Column("suspended", sa.Boolean, nullable=False),
        sa.Column("optional", sa.Boolean, nullable=False),
        sa.Column("typed", sa.Text),
        sa.Column("question_html", sa.Text),
        sa.Column("answer_html", sa.Text),
        sa.Column("question_media", sa.Text, nullable=False),
        sa.Column("answer_media", sa.Text, nullable=False),
        sa.Column("tags", sa.Text, nullable=False),
        sa.Column("subdeck", sa.Text, nullable=False),
        sa.Column("source", sa.Text),
        sa.Column("original_question", sa.Text),
        sa.Column("original_answer", sa.Text),
        sa.ForeignKeyConstraint(["learner", "deck"], ["decks.learner", "decks.id"], ondelete="CASCADE"),
    )
    op.create_table(
        "media",
        sa.Column("learner", sa.Integer, primary_key=True),
        sa.Column("deck", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(["learner", "deck"], ["decks.learner", "decks.id"], ondelete="CASCADE"),
    )
    op.create_table(
        "keys",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("learner", sa.Text),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("created", sa.BigInteger, nullable=False),
        sa.Column("revoked", sa.Boolean, nullable=False),
    )
