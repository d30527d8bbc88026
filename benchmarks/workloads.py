"""Simulated logs to time, and the same reviews as the peers want them."""

from collections.abc import Iterator

import numpy as np
import polars as pl

DAY_US = 86_400_000_000


def simulated_log(answers: int, *, answers_each: int = 500, seed: int = 0) -> pl.DataFrame:
    """Make a log in time order, with integer ids and about ten answers a card, under power-law forgetting."""
    rng = np.random.default_rng(seed)
    lengths = rng.geometric(0.1, answers // 9 + 100).clip(max=60)
    card = np.repeat(np.arange(len(lengths)), lengths)[:answers]
    first = np.searchsorted(card, card)
    trial = np.arange(answers) - first
    gap = np.exp(rng.normal(9 + 0.25 * trial.clip(max=16), 2.5)).clip(5, 2e7)
    elapsed = gap.cumsum()
    seconds = rng.uniform(0, 3e7, len(lengths))[card] + elapsed - elapsed[first]
    skill = rng.normal(0, 1, len(lengths))[card]
    recall = np.where(trial > 0, (1 + gap / (600 * np.exp(skill + 0.6 * trial.clip(max=12)))) ** -0.15, 0.4)
    learner = first // answers_each
    log = pl.DataFrame(
        {
            "learner": learner,
            "item": card - np.searchsorted(lengths.cumsum(), learner * answers_each),
            "time": pl.Series(((1.6e9 + seconds) * 1e3).astype(np.int64) * 1000).cast(pl.Datetime("us", "UTC")),
            "correct": rng.random(answers) < recall,
        }
    )
    return log.sort("time").rechunk()


def fsrs_items(log: pl.DataFrame) -> list[object]:
    """Build what fsrs-rs replays: each card's reviews."""
    from fsrs_rs_python import FSRSItem, FSRSReview

    return [FSRSItem(list(map(FSRSReview, *reviews))) for reviews in _ratings_and_days(log)]


def fsrs_training_items(log: pl.DataFrame) -> tuple[list[object], list[int]]:
    """Build what `compute_parameters` takes: each history up to a review on a later day, and its card's id."""
    from fsrs_rs_python import FSRSItem, FSRSReview

    items, ids = [], []
    for card, (ratings, days) in enumerate(_ratings_and_days(log)):
        reviews, ends = list(map(FSRSReview, ratings, days)), [end for end, gap in enumerate(days, 1) if gap]
        items += [FSRSItem(reviews[:end]) for end in ends]
        ids += [card] * len(ends)
    return items, ids


def _ratings_and_days(log: pl.DataFrame) -> Iterator[tuple[list[int], list[int]]]:
    day = pl.col("time").dt.epoch("us") // DAY_US
    cards = log.group_by("learner", "item").agg(rating=1 + 2 * pl.col("correct"), days=day.diff().fill_null(0))
    return cards.select("rating", "days").iter_rows()
