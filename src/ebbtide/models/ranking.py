"""Tables of cards, weakest first."""

from datetime import UTC, datetime

import numpy as np
import polars as pl

from ebbtide.errors import InputError
from ebbtide.log.schema import SCHEMA
from ebbtide.models.contract import USAGE, Floats, Records
from ebbtide.models.encoding import encode
from ebbtide.models.grouping import stable_order
from ebbtide.models.model import Model
from ebbtide.models.replay import recall_block
from ebbtide.threads import map_threads

_IDS = "learner", "item", "cue"


def rank_answers(model: Model, answers: pl.DataFrame, at: datetime) -> pl.DataFrame:
    """Rank every card of a checked log by its recall at a time, from the answers given by then."""
    blocks = encode(answers.filter(pl.col("time") <= at))
    if not blocks:
        return weakest_first(answers[_IDS].clear(), np.empty(0), np.empty(0, USAGE))
    p, usage = zip(*map_threads(lambda block: recall_block(model, block, at.timestamp()), blocks), strict=True)
    cards = blocks[0].table[_IDS][np.concatenate([block.card_rows for block in blocks])]
    return weakest_first(cards, np.concatenate(p), np.concatenate(usage))


def ranking_time(answers: pl.DataFrame) -> datetime:
    """Return the time to rank at if none is given: now, or that of the last answer if it is later."""
    now, last = datetime.now(UTC), answers["time"].max()
    return max(now, last) if isinstance(last, datetime) else now


def answers_of(learner: str, answers: pl.DataFrame) -> pl.DataFrame:
    """Pick one learner's answers from a checked log."""
    own = answers.filter(pl.col("learner").cast(pl.String) == learner)
    if own.is_empty():
        known = ", ".join(answers["learner"].unique(maintain_order=True).head(5).cast(pl.String))
        raise InputError(f'the log has no learner "{learner}"; its first learners are: {known or "none"}')
    return own


def weakest_first(cards: pl.DataFrame, p: Floats, usage: Records) -> pl.DataFrame:
    """Give cards their recall, number of answers and last time; leave out those never seen, and sort."""
    columns = [pl.Series("p", p), pl.Series("answers", usage["answers"]), timestamps("last", usage["last"])]
    seen = np.flatnonzero(usage["answers"])
    return cards.hstack(columns)[seen[stable_order(p[seen])]]


def timestamps(name: str, seconds: Floats) -> pl.Series:
    """Turn the times that kernels use into those of the answer log."""
    return pl.Series(name, np.rint(seconds * 1e6).astype(np.int64)).cast(SCHEMA["time"])
