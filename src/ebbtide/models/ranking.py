"""Tables of cards, weakest first."""

from datetime import datetime

import numpy as np
import polars as pl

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


def weakest_first(cards: pl.DataFrame, p: Floats, usage: Records) -> pl.DataFrame:
    """Give cards their recall, number of answers and last time; leave out those never seen, and sort."""
    columns = [pl.Series("p", p), pl.Series("answers", usage["answers"]), timestamps("last", usage["last"])]
    seen = np.flatnonzero(usage["answers"])
    return cards.hstack(columns)[seen[stable_order(p[seen])]]


def timestamps(name: str, seconds: Floats) -> pl.Series:
    """Turn the times that kernels use into those of the answer log."""
    return pl.Series(name, np.rint(seconds * 1e6).astype(np.int64)).cast(SCHEMA["time"])
