"""Answers and decks for the store's tests, and the slow, obvious replay to check them against."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from ebbtide import Learner
from ebbtide.formats.decks import read_deck_text
from ebbtide.study.deck import Card, Deck

START = datetime(2027, 1, 4, 9, tzinfo=UTC)
LATER = START + timedelta(days=400)
WORDS = "perro\tdog\ngato\tcat\ncaballo\thorse\npájaro\tbird\nvaca\tcow\n"
CLOZE = Card(
    "note", "Bees make [food]", "Bees make honey", "cloze1", "honey", '<span class="cloze">[food]</span>',
    answer_media=("bee.png",), deck="Nature::Insects", tags=("a", "ü"), suspended=True,
)  # fmt: skip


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


def fill(store):
    """Put something of every kind into a store."""
    deck = store.decks.add("ana", Deck("all", [CLOZE, *deck_of().cards], {"bee.png": b"\0\xff"})).deck.id
    store.decks.set_exam("ana", deck, "2027-03-05")
    store.cards.edit("ana", deck, "perro", answer="hound")
    store.study.configure("ana", minutes=15, zone="Europe/Paris")
    store.answers.record("ana", rows_of(600))
    store.answers.record("ana", [{"id": "shown", "item": "vaca", "time": START, "format": "study", "response": "=1"}])
    store.answers.undo("ana", "a7")
    store.answers.overrule("ana", "a8", False)
    store.answers.record("ben", rows_of(4, "b"))
    store.keys.create("ana", "phone")


def contents_of(store):
    """Everything that can be asked of a store."""

    def of_learner(learner):
        decks = [(info, store.decks.read(learner, info.id)) for info in store.decks.all(learner)]
        return {
            "decks": [(info, deck.cards, dict(deck.media)) for info, deck in decks],
            "settings": store.study.settings(learner),
            "answers": store.answers.table(learner).rows(),
            "recall": recall_of(store, learner),
        }

    return {learner: of_learner(learner) for learner in store.learners()} | {"keys": store.keys.all()}
