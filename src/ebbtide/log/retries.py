"""Find the rows that repeat an earlier one's `id`."""

from datetime import timedelta

import polars as pl

from ebbtide.log.source import Column

_LATEST_RETRY = timedelta(days=1)


def find_firsts(answers: pl.DataFrame, ids: Column) -> pl.Series | None:
    """Give each row the position of its learner's first row with that id, unless no id is repeated."""
    given = answers["id"].drop_nulls()
    if len(given) < 2 or given.n_unique() == len(given):
        return None
    row = pl.col("row")
    first = pl.when(pl.col("id").is_null()).then(row).otherwise(row.first().over("learner", "id"))
    rows = answers.with_row_index("row").with_columns(first=first)
    retries = rows["row"] != rows["first"]
    if not retries.any():
        return None

    # A column of learners or cards that happens to be called "id" must not wipe out most of a log.
    item, cue, time = (pl.col(name).gather("first") for name in ("item", "cue", "time"))
    unlike = (item != pl.col("item")) | (cue != pl.col("cue")) | ((time - pl.col("time")).abs() > _LATEST_RETRY)
    ids.refuse(
        rows.select(unlike).to_series(),
        "was already used for an answer to another card or on another day; "
        "give each answer its own id, or ignore the column with --column id=",
    )
    ids.source.note(retries, "a row that repeats an earlier id counts once")
    return rows["first"]
