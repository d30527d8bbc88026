"""The tables. Any change here needs a migration and a new `FORMAT_VERSION`."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    text,
)

FORMAT_VERSION = 1
VERSION_TABLE = "ebbtide_version"

metadata = MetaData()


def _owner() -> Column[int]:
    return Column("learner", Integer, ForeignKey("learners.key", ondelete="CASCADE"), primary_key=True)


def _part_of_deck() -> tuple[Column[int], Column[int], ForeignKeyConstraint]:
    return (
        Column("learner", Integer, primary_key=True),
        Column("deck", Integer, primary_key=True),
        ForeignKeyConstraint(["learner", "deck"], ["decks.learner", "decks.id"], ondelete="CASCADE"),
    )


learners = Table(
    "learners",
    metadata,
    Column("key", Integer, primary_key=True),  # never used twice, so no worker mistakes a new learner for a deleted one
    Column("id", Text, nullable=False, unique=True),
    Column("settings", Text),  # JSON
    sqlite_autoincrement=True,
)

events = Table(
    "events",
    metadata,
    _owner(),
    Column("position", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("id", Text),
    Column("item", Text),
    Column("cue", Text),
    Column("time", BigInteger),  # microseconds since 1970
    Column("grade", SmallInteger),
    Column("format", Text),
    Column("options", SmallInteger),
    Column("feedback", Boolean),
    Column("duration_ms", Double),
    Column("deck", Text),
    Column("response", Text),
    Column("p", Double),
    Column("target", Text),  # the id of the answer that is undone or overruled
    Index(
        "amendments",
        "learner",
        "position",
        sqlite_where=text("target IS NOT NULL"),
        postgresql_where=text("target IS NOT NULL"),
    ),
    sqlite_with_rowid=False,
)

blocks = Table(
    "blocks",
    metadata,
    _owner(),
    Column("position", Integer, primary_key=True),  # of its event, and of its last answer
    Column("size", Integer, nullable=False),  # answers
    Column("data", LargeBinary, nullable=False),  # Parquet
)

snapshots = Table(
    "snapshots",
    metadata,
    _owner(),
    Column("model", Text, nullable=False),  # its fingerprint
    Column("position", Integer, nullable=False),  # of the last event it has seen
    Column("data", LargeBinary, nullable=False),
)

decks = Table(
    "decks",
    metadata,
    _owner(),
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("exam", Text),  # an ISO date, or date and time
    Column("size", Integer, nullable=False),  # cards that are not optional
    Column("digest", Text, nullable=False),  # decks with equal digests have equal cards
)

cards = Table(
    "cards",
    metadata,
    *_part_of_deck(),
    Column("position", Integer, primary_key=True),
    Column("item", Text, nullable=False),
    Column("cue", Text, nullable=False),
    Column("question", Text, nullable=False),
    Column("answer", Text, nullable=False),
    Column("suspended", Boolean, nullable=False),
    Column("optional", Boolean, nullable=False),
    Column("typed", Text),
    Column("question_html", Text),
    Column("answer_html", Text),
    Column("question_media", Text, nullable=False),  # a list, with U+001F between its members
    Column("answer_media", Text, nullable=False),  # likewise
    Column("tags", Text, nullable=False),  # likewise
    Column("subdeck", Text, nullable=False),
    Column("source", Text),
    Column("original_question", Text),
    Column("original_answer", Text),
)

media = Table(
    "media",
    metadata,
    *_part_of_deck(),
    Column("name", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

keys = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("learner", Text),  # null for a key to the whole service
    Column("label", Text, nullable=False),
    Column("created", BigInteger, nullable=False),  # seconds since 1970
    Column("revoked", Boolean, nullable=False),
)
