"""What a learner's log is made of. Events are only ever appended, so the log alone says what is true."""

from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import polars as pl
from sqlalchemy import Select, exists, func, select

from ebbtide.log.formats import Format
from ebbtide.log.schema import SCHEMA
from ebbtide.store.schema import events

ANSWER, UNDO, OVERRULE = "answer", "undo", "overrule"
CHANGE = "change"
"""Marks an edit of decks, cards or settings, so that other workers read those again."""
TURN = "turn"
"""Marks where a writer took its turn, and means nothing else."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Event(NamedTuple):
    """A row of the `events` table, short of whose it is and its position."""

    kind: str
    id: str | None = None
    item: str | None = None
    cue: str | None = None
    time: int | None = None
    grade: int | None = None
    format: Format | None = None
    options: int | None = None
    feedback: bool | None = None
    duration_ms: float | None = None
    deck: str | None = None
    response: str | None = None
    p: float | None = None
    target: str | None = None


def microseconds(moment: datetime) -> int:
    """Turn a time, which is UTC unless it has a zone, into an event's."""
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) // timedelta(microseconds=1)


def standing_answers() -> Select[*tuple[Any, ...]]:
    """Select the answers that have not been undone, each with the grade it was last given."""
    later = events.alias("later")
    amends = (later.c.learner == events.c.learner) & (later.c.target == events.c.id)
    overruled = select(later.c.grade).where(amends).order_by(later.c.position.desc()).limit(1).scalar_subquery()
    return select(
        *events.c["position", "id", "item", "cue", "time"],
        func.coalesce(overruled, events.c.grade).label("grade"),
        *events.c["format", "options", "feedback", "duration_ms", "deck", "response", "p"],
    ).where(events.c.kind == ANSWER, ~exists().where(amends, later.c.kind == UNDO))


def as_log(rows: pl.DataFrame) -> pl.DataFrame:
    """Give rows of `standing_answers`, with their `learner`, the answer log's columns and then `p`."""
    return rows.with_columns(correct=pl.col("grade") > 1).cast(SCHEMA).select(*SCHEMA, "p")


def as_events(answers: pl.DataFrame) -> pl.DataFrame:
    """Give rows of the answer log the columns of `Event`."""
    return answers.drop("learner", "correct").with_columns(
        pl.col("format").cast(pl.String), pl.col("time").dt.epoch("us"), kind=pl.lit(ANSWER)
    )
