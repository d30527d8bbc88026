"""Recording, listing and correcting answers."""

import hashlib
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl
from sqlalchemy import Connection

from ebbtide.api import read_log
from ebbtide.errors import InputError
from ebbtide.log.schema import SCHEMA, Log
from ebbtide.progress import Progress, silent
from ebbtide.store.bulk import read_frame
from ebbtide.store.database import transaction
from ebbtide.store.errors import ConflictError, NotFoundError
from ebbtide.store.events import OVERRULE, TURN, UNDO, Event, as_log, standing_answers
from ebbtide.store.journal import Journal, take_turn
from ebbtide.store.limits import MAX_NAME, check_columns, check_name
from ebbtide.store.plain_rows import plain_events
from ebbtide.store.profile import Profile
from ebbtide.store.schema import events, key_of, learners

_STANDING = standing_answers()
_WRONG, _RIGHT = 1, 3


@dataclass(frozen=True)
class Receipt:
    """What became of a batch of answers.

    Attributes:
        recorded: How many were new.
        repeated: How many had an id that was known already, and so changed nothing.
        p: For each row, the chance of a right answer that was predicted; None if it was repeated.
    """

    recorded: int
    repeated: int
    p: list[float | None]


@dataclass(frozen=True)
class Page:
    """Some answers, as the log's columns and `p`, and the cursor that gives the ones after them, if there are any."""

    answers: list[dict[str, Any]]
    next: str | None


class Answers:
    """Every learner's answers. A call that returns has been made durable; one that raises may be made again."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def record(self, learner: str, rows: Any) -> Receipt:
        """Store all of a learner's rows, or none. They may be late, and in any form that `read_log` takes."""
        if plain := plain_events(rows):
            p = self._journal.appending(learner, lambda connection, profile: _add_each(connection, profile, plain))
        else:
            p = self._record_log(learner, read_log(rows))
        return Receipt(len(p) - p.count(None), p.count(None), p)

    def _record_log(self, learner: str, log: Log) -> list[float | None]:
        if "learner" not in log.absent and (others := set(log.answers["learner"].cast(pl.String).unique()) - {learner}):
            raise InputError(f'these answers are for learner "{learner}", but some name "{min(others)}"')
        answers = storable(log.answers)
        p = self._journal.appending(learner, lambda connection, profile: add_new(connection, profile, answers))
        if log.positions is not None:  # some rows are retries of others
            p = p.gather(log.positions).set(~log.positions.is_first_distinct(), None)
        return p.to_list()

    def load(self, log: Any, progress: Progress = silent) -> int:
        """Store all of a log of any number of learners, or none of it. Returns how many answers were new."""
        parts = storable(read_log(log).answers).sort("learner", maintain_order=True).partition_by("learner")
        recorded = 0
        with self._journal.database.connect() as connection, transaction(connection):
            for done, answers in enumerate(parts):
                progress("Storing answers", done, len(parts))
                take_turn(connection, learner := answers["learner"][0], TURN)
                profile = Profile.load(connection, learner, self._journal.model)
                recorded += add_new(connection, profile, answers).count()
                profile.save_if_due(connection)
        return recorded

    def undo(self, learner: str, id: str | None = None) -> str:
        """Take back an answer, by default the last one recorded, and return its id. That id stays used."""

        def work(connection: Connection, profile: Profile) -> str:
            if answer := _find(connection, profile, id):
                profile.append(connection, Event(UNDO, target=answer.id))
            elif id is None:
                raise NotFoundError("there is no answer to undo")
            return id or answer.id

        return self._journal.appending(learner, work)

    def overrule(self, learner: str, id: str, correct: bool) -> None:
        """Count an answer as right, or as wrong, whatever the verdict was."""

        def work(connection: Connection, profile: Profile) -> None:
            answer = _find(connection, profile, id)
            if answer is None or answer.grade is None:
                raise ConflictError(f'answer "{id}" cannot be overruled: it was undone, or is only a showing')
            if answer.grade != (grade := max(answer.grade, _RIGHT) if correct else _WRONG):
                profile.append(connection, Event(OVERRULE, target=id, grade=grade))

        self._journal.appending(learner, work)

    def recall(self, learner: str, at: datetime | None = None) -> pl.DataFrame:
        """List the cards a learner has seen, weakest first, as `Learner.rank` does."""
        with self._journal.reading(learner) as (_, profile):
            return profile.memory.rank(at)

    def page(self, learner: str, cursor: str | None = None, *, limit: int = 1000, item: str | None = None) -> Page:
        """List answers in the order they were recorded, perhaps those of one item alone."""
        if cursor and not (cursor.isdecimal() and len(cursor) < 10):
            raise InputError(f'"{cursor[:40]}" is not a cursor; pass the `next` of an earlier page')
        query = _STANDING.where(events.c.learner == key_of(learner), events.c.position > int(cursor or 0))
        if item is not None:
            query = query.where(events.c.item == item)
        with self._journal.database.connect() as connection:
            rows = read_frame(connection, query.order_by(events.c.position).limit(limit + 1))
        answers = as_log(rows.head(limit).with_columns(learner=pl.lit(learner)))
        return Page(answers.to_dicts(), str(rows["position"][limit - 1]) if len(rows) > limit else None)

    def table(self, learner: str | None = None) -> pl.DataFrame:
        """Return a learner's answers, or everyone's, as an answer log with the `p` that was predicted for each."""
        query = _STANDING.add_columns(learners.c.id.label("learner")).join_from(events, learners)
        if learner is not None:
            query = query.where(learners.c.id == learner)
        with self._journal.database.connect() as connection:
            return as_log(read_frame(connection, query.order_by(events.c.learner, events.c.position)))


def storable(answers: pl.DataFrame) -> pl.DataFrame:
    """Give a checked log's rows plain types and an id each, refusing any that a database cannot hold."""
    answers = answers.cast(SCHEMA)
    check_columns(answers)
    for id in answers["id"].filter(answers["id"].str.len_chars() > MAX_NAME):
        check_name("the answer's id", id)
    return _with_ids(answers) if answers["id"].has_nulls() else answers


def add_new(connection: Connection, profile: Profile, answers: pl.DataFrame) -> pl.Series:
    """Append the `storable` answers whose ids are new. Returns the `p` of each row, null for the others."""
    p = pl.repeat(None, answers.height, dtype=pl.Float64, eager=True)
    new = pl.Series([id not in profile.memory for id in answers["id"].to_list()], dtype=pl.Boolean)
    return p.scatter(new.arg_true(), profile.extend(connection, answers.filter(new))) if new.any() else p


def _add_each(connection: Connection, profile: Profile, answers: list[Event]) -> list[float | None]:
    """Do as `add_new` does, one event at a time."""
    predicted: list[float | None] = []
    with profile.together(connection) if len(answers) > 1 else nullcontext():
        for answer in answers:
            predicted.append(p := None if str(answer.id) in profile.memory else profile.predict(answer))
            if p is not None:
                profile.append(connection, answer._replace(p=p))
    return predicted


def _with_ids(answers: pl.DataFrame) -> pl.DataFrame:
    """Name each answer that has no id after what it says, so that importing it again adds nothing."""
    card = pl.concat_str("item", "cue", separator="\x1f")
    cards = answers.select(card.unique()).to_series()
    digests = [hashlib.sha256(name.encode()).hexdigest()[:12] for name in cards]
    said = pl.concat_str(
        pl.col("time").dt.epoch("us"), card.replace_strict(cards, digests), pl.col("grade").fill_null(0), separator="-"
    )
    occurrence = pl.int_range(pl.len()).over("said")
    named = pl.col("id").fill_null(pl.concat_str("said", occurrence, separator="-"))
    return answers.with_columns(said=said).with_columns(named).drop("said")


def _find(connection: Connection, profile: Profile, id: str | None) -> Any:
    """Return an answer, by default the last, unless it has been undone."""
    query = _STANDING.where(events.c.learner == profile.key)
    if id is None:
        return connection.execute(query.order_by(events.c.position.desc()).limit(1)).first()
    if id not in profile.memory:
        raise NotFoundError(f'no answer has the id "{id}"')
    return connection.execute(query.where(events.c.id == id)).first()
