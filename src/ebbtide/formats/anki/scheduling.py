"""A deck's answers as Anki keeps them: each card's schedule, and the review log."""

import sqlite3
from typing import NamedTuple

import polars as pl

from ebbtide.formats import reviews
from ebbtide.formats.anki import history

_NEW_CARD, _REVIEW_CARD = 0, 2
_STARTING_EASE = 2500
_DAY = 86_400
_REVIEW_TYPES = {
    reviews.NEW: history.LEARNING,
    reviews.LEARNING: history.LEARNING,
    reviews.REVIEW: history.REVIEW,
    reviews.RELEARNING: history.RELEARNING,
}


class Schedule(NamedTuple):
    """A card's columns from `type` to `lapses`."""

    type: int
    queue: int
    due: int
    interval: int = 0
    ease: int = 0
    reviews: int = 0
    lapses: int = 0


def new_card(position: int) -> Schedule:
    """Schedule a card that has never been answered, by its place in the deck."""
    return Schedule(_NEW_CARD, _NEW_CARD, due=position)


def first_day(log: pl.DataFrame, now: int) -> int:
    """Return the second from which due days are counted."""
    first: int = log["moment"][0] // 1000 if len(log) else now
    return min(now, first) // _DAY * _DAY


def schedules_of(log: pl.DataFrame, created: int) -> dict[tuple[str, str], Schedule]:
    """Make an answered card due after the longest gap it has survived since it was last missed, or after a day."""
    missed, row = ~pl.col("correct"), pl.col("row")
    since_miss = row > pl.when(missed).then(row).otherwise(0).max().over("card")
    log = log.with_row_index("row", 1).with_columns(survived=pl.when(since_miss).then("gap"))
    interval = (pl.col("survived").max().fill_null(0) // reviews.DAY_MILLISECONDS).clip(1)
    rows = log.group_by("card").agg(
        pl.col("item", "cue").first(),
        due=(pl.col("moment").max() // 1000 - created) // _DAY + interval,
        interval=interval,
        count=pl.len(),
        lapses=(missed & (pl.col("state") == reviews.REVIEW)).sum(),
    )
    return {
        (item, cue): Schedule(_REVIEW_CARD, _REVIEW_CARD, due, days, _STARTING_EASE, count, lapses)
        for _, item, cue, due, days, count, lapses in rows.iter_rows()
    }


def _revlog(log: pl.DataFrame, card_ids: dict[tuple[str, str], int]) -> pl.DataFrame:
    ids = pl.DataFrame(
        [(*card, id_) for card, id_ in card_ids.items()], {"item": str, "cue": str, "cid": pl.Int64}, orient="row"
    )
    row, days = pl.int_range(pl.len()), pl.col("gap") // reviews.DAY_MILLISECONDS
    return log.join(ids, on=["item", "cue"], maintain_order="left").select(
        (pl.col("moment") - row).cum_max() + row,  # a review's id is its millisecond, so ties move up by one
        "cid",
        "grade",
        ivl=days.shift(-1).over("cid").fill_null(1),
        last_ivl=days.fill_null(0),
        spent=pl.col("duration_ms").fill_null(0).clip(0, reviews.DAY_MILLISECONDS).round().cast(pl.Int64),
        type=pl.col("state").replace_strict(_REVIEW_TYPES, return_dtype=pl.Int64),
    )


def insert_reviews(connection: sqlite3.Connection, log: pl.DataFrame, card_ids: dict[tuple[str, str], int]) -> None:
    """Fill the review log, a hundred rows to a statement, which takes half as long as one at a time."""
    numbers, marks = _revlog(log, card_ids).to_numpy(order="c"), f"(?, ?, 0, ?, ?, ?, {_STARTING_EASE}, ?, ?)"
    for start in range(0, len(numbers), 100):
        rows = numbers[start : start + 100]
        connection.execute(f"insert into revlog values {', '.join([marks] * len(rows))}", rows.ravel().tolist())
