"""Add recall predictions to an app: record answers, ask what is weakest, and keep the learner as JSON."""

from datetime import UTC, datetime, timedelta

import ebbtide

monday = datetime(2027, 1, 4, 9, tzinfo=UTC)
learner = ebbtide.Learner()
learner.record("perro", correct=True, at=monday, format="choice")
learner.record("gato", correct=False, at=monday + timedelta(seconds=8))
learner.record("gato", correct=True, at=monday + timedelta(minutes=2))

saved = learner.to_json()  # a string for your own database
learner = ebbtide.Learner.from_json(saved)

for card in learner.rank(at=monday + timedelta(days=1)).iter_rows(named=True):
    print(f"{card['item']}: {card['p']:.0%} tomorrow")
