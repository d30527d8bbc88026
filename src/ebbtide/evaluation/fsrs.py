"""FSRS-6 as a peer, fitted and replayed by its authors' own library. This needs the `fsrs` extra."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from ebbtide.evaluation.context import Context, Mask
from ebbtide.models.contract import Floats

Weights = Sequence[float]

REVIEWS_FOR_OWN_FIT = 400
"""A learner with this many reviews in the training part gets weights of their own, as they would in Anki."""

_AGAIN, _GOOD = 1, 3
_LONGEST_HISTORY = 256  # the library's optimiser drops longer ones, so they are not worth building


def history(context: Context, rows: Mask) -> pl.DataFrame:
    """Describe some of a block's rows as FSRS sees them, by card and then by time.

    FSRS has no study-only rows. A first one counts as Again, since the card was not known, and a later one as Good.
    """
    answers = context.block.answers
    chosen = context.by_card[rows[context.by_card]]
    columns = {
        "row": np.arange(len(answers)),
        "learner": context.learner,
        "first": context.gap < 0,
        "time": answers["time"],
        "rating": np.where(context.graded, answers["grade"], np.where(context.gap < 0, _AGAIN, _GOOD)),
        "days": context.days_since,
        # The optimiser learns only from answers that follow a change of day, and panics if given nothing else.
        "target": context.graded & (context.days_since > 0),
    }
    return pl.DataFrame({name: column[chosen] for name, column in columns.items()})


def fit(rows: pl.DataFrame) -> Weights | None:
    """Fit weights to a `history`. Returns None where the library finds too little to learn from."""
    import fsrs_rs_python as rs

    times, targets = rows["time"].to_list(), rows["target"].to_list()
    prefixes = [
        (times[first + last], rs.FSRSItem(reviews[: last + 1]))
        for first, reviews in _cards(rows)
        for last in range(min(len(reviews), _LONGEST_HISTORY))
        if targets[first + last]
    ]
    prefixes.sort(key=lambda prefix: prefix[0])  # the optimiser gives later items more weight
    try:
        weights: Weights = rs.FSRS(rs.DEFAULT_PARAMETERS).compute_parameters([item for _, item in prefixes])
    except ValueError:
        return None
    return None if weights == rs.DEFAULT_PARAMETERS else weights


@dataclass(frozen=True)
class Peer:
    """FSRS, ready to predict.

    Attributes:
        pooled: The weights fitted to all learners together, or None for the library's defaults.
        personal: Whether a learner with enough reviews gets weights of their own instead.
    """

    pooled: Weights | None
    personal: bool

    def predict(self, context: Context, training: Mask, wanted: Mask) -> Floats:
        """Predict the `wanted` reviews of a block."""
        import fsrs_rs_python as rs

        p = np.full(len(wanted), np.nan)
        enough = pl.col("target").sum().over("learner") >= REVIEWS_FOR_OWN_FIT
        own = history(context, training & self.personal).filter(enough).partition_by("learner", as_dict=True)
        owner = pl.when(pl.col("learner").is_in([learner for (learner,) in own])).then("learner")
        for learner, rows in history(context, np.isin(context.card, context.card[wanted])).group_by(owner):
            weights = (fit(own[learner]) if learner in own else None) or self.pooled or rs.DEFAULT_PARAMETERS
            cards = [rs.FSRSItem(reviews) for _, reviews in _cards(rows)]
            states = chain.from_iterable(rs.FSRS(weights).historical_memory_state_batch(cards))
            stability = np.array([state.stability for state in states])
            following = rows["row"].to_numpy()[1:]
            days = np.maximum(context.gap[following], 0) / 86_400
            p[following] = retrievability(days, stability[:-1], decay=weights[-1])
        return p[wanted]


def retrievability(days: Floats, stability: Floats, decay: float) -> Floats:
    """Follow FSRS-6's forgetting curve, which is 90% when `days` equals `stability`. The library does not expose it."""
    return np.asarray((1 + (0.9 ** (-1 / decay) - 1) * days / stability) ** -decay)


def _cards(rows: pl.DataFrame) -> Iterator[tuple[int, list[Any]]]:
    """Yield each card's first position in a `history`, with its reviews as the library's objects."""
    import fsrs_rs_python as rs

    reviews = list(map(rs.FSRSReview, rows["rating"].to_list(), rows["days"].to_list()))
    starts = rows["first"].arg_true().to_list()
    for first, end in zip(starts, [*starts[1:], len(reviews)], strict=False):
        yield first, reviews[first:end]
