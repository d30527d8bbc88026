"""Count once the rows that share an `id`."""

from dataclasses import replace
from datetime import timedelta

import polars as pl

from ebbtide.log.options import column_option
from ebbtide.log.schema import Log
from ebbtide.log.source import Column, Source

_LATEST_RETRY = timedelta(days=1)


def count_once(log: Log, source: Source) -> Log:
    """Take out of `answers` each row whose learner has used its id before. `source` locates the rows of `answers`."""
    firsts = _find_firsts(log.answers, Column("id", log.answers["id"], source))
    if firsts is None:
        return log
    counts = firsts == pl.int_range(len(firsts), eager=True)
    source.note(~counts, "a row that repeats an earlier id counts once")
    positions = positions_of(counts).gather(firsts)
    if log.positions is not None:
        positions = positions.gather(log.positions)
    return replace(log, answers=log.answers.filter(counts), notices=tuple(source.notices), positions=positions)


def positions_of(kept: pl.Series) -> pl.Series:
    """Say where each kept row lands once the others are gone; null for the others."""
    return (kept.cum_sum() - 1).set(~kept, None)


def _find_firsts(answers: pl.DataFrame, ids: Column) -> pl.Series | None:
    """Give each row the position of its learner's first row with that id, unless no id is repeated."""
    given = ids.values
    if len(given) < 2 or given.drop_nulls().n_unique() == len(given) - given.null_count():
        return None
    row = pl.col("row")
    first = pl.when(pl.col("id").is_null()).then(row).otherwise(row.first().over("learner", "id"))
    rows = answers.with_row_index("row").with_columns(first=first)
    if rows["row"].equals(rows["first"]):
        return None

    # A column of learners or cards that happens to be called "id" must not wipe out most of a log.
    alike, time = pl.col("item", "cue", "correct"), pl.col("time")
    unlike = pl.any_horizontal(alike.ne_missing(alike.gather("first")))
    unlike |= (time.gather("first") - time).abs() > _LATEST_RETRY
    ids.refuse(
        rows.select(unlike).to_series(),
        "was already used for an answer to another card, with another outcome or on another day; "
        "give each answer its own id",
        f"ignore the column with {column_option('id', '')}",
    )
    return rows["first"]
