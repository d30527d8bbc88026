"""Answers as the reviews that Anki and FSRS know."""

import polars as pl

from ebbtide.log.reader import read_log

NEW, LEARNING, REVIEW, RELEARNING = range(4)
"""The state of a card when it is answered, as FSRS numbers it."""

DAY_MILLISECONDS = 86_400_000
# Neither program logs study days, so a gap this long stands for "on a later day".
_OVERNIGHT_MILLISECONDS = DAY_MILLISECONDS // 2


def as_reviews(answers: pl.DataFrame) -> pl.DataFrame:
    """Keep the graded rows of a log, in order of time, with the columns `card`, `moment`, `gap` and `state` added.

    Cards are numbered from 1. `moment` is in milliseconds since 1970, and `gap` since the card's previous review.
    """
    return (
        read_log(answers)
        .answers.lazy()
        .filter(pl.col("grade").is_not_null())
        .sort("time", maintain_order=True)
        .with_columns(pl.col("learner", "item", "cue").cast(pl.String), moment=pl.col("time").dt.epoch("ms"))
        .with_row_index("card")
        .with_columns(pl.col("card").first().over("learner", "item", "cue").rank("dense"))
        .with_columns(gap=pl.col("moment").diff().over("card"))
        .with_columns(later=pl.col("gap") >= _OVERNIGHT_MILLISECONDS)
        .with_columns(graduated=pl.col("later").cum_max().over("card"))
        .with_columns(
            state=pl.when(pl.col("gap").is_null())
            .then(NEW)
            .when("later")
            .then(REVIEW)
            .when("graduated")
            .then(RELEARNING)
            .otherwise(LEARNING)
        )
        .collect()
    )
