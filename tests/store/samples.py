"""Answers and decks for the store's tests, and the slow, obvious replay to check them against."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from ebbtide import Learner
from ebbtide.formats.decks import read_deck_text

START = datetime(2027, 1, 4, 9, tzinfo=UTC)
LATER = START + timedelta(days=400)
WORDS = "perro\tdog\ngato\tcat\ncaballo\thorse\npájaro\tbird\nvaca\tcow\n"


def deck_of(text=WORDS, name="spanish"):
    return read_deck_text(text, name, separator="\t")


def rows_of(count, prefix="a", seed=0):
    rng = random.Random(seed)
    return [
        {
            "id": f"{prefix}{number}",
            "item": rng.choice(["perro", "gato", "caballo"]),
            "cue": rng.choice(["forward", "backward"]),
            "time": START + timedelta(hours=number, microseconds=rng.randrange(10**9)),
            "correct": rng.random() < 0.7,
            "format": rng.choice(["recall", "choice"]),
            "duration_ms": rng.randrange(500, 9000),
        }
        for number in range(count)
    ]


def by_card(table):
    return {(item, cue): p for item, cue, p in table.select("item", "cue", "p").iter_rows()}


def recall_of(store, learner="ana"):
    return by_card(store.answers.recall(learner, LATER))


def replayed(rows, model=None):
    """What a learner with no database makes of some rows, given in order of time."""
    learner = Learner(model)
    for row in sorted(rows, key=lambda row: row["time"]):
        fields = {name: row.get(name) for name in ("correct", "grade", "format", "duration_ms", "deck")}
        learner.record(row["item"], at=row["time"], cue=row["cue"], **fields)
    return pytest.approx(by_card(learner.rank(LATER)), rel=1e-6)
