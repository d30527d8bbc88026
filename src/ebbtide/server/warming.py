"""Compiling or loading the kernels ahead of the first request, which would otherwise wait for them."""

from datetime import UTC, datetime, timedelta

from ebbtide.models.model import Model
from ebbtide.study.deck import Card, Deck
from ebbtide.study.session import Session


def warm_up(model: Model) -> None:
    """Study one card in memory, as a learner's first minute would."""
    session, now = Session(Deck("warm-up", [Card("1", "question", "answer")]), model=model), datetime.now(UTC)
    if question := session.next(now):
        session.answer(question, None, now)
    session.learner.extend([{"item": "1", "time": now - timedelta(days=1), "correct": True}])  # a late batch
    session.learner.rank(now - timedelta(hours=1))
    session.standing(now)
    session.forecast(now, days=1)
