"""Simulated logs to time, and the same reviews as the peers want them."""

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
    """Build fsrs-rs's input: each card's reviews, as ratings and whole days since the last."""
    from fsrs_rs_python import FSRSItem, FSRSReview

    day = pl.col("time").dt.epoch("us") // DAY_US
    cards = log.group_by("learner", "item").agg(rating=1 + 2 * pl.col("correct"), days=day.diff().fill_null(0))
    return [FSRSItem(list(map(FSRSReview, *reviews))) for reviews in cards.select("rating", "days").iter_rows()]
