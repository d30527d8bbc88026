"""Decks and scripted learners for the tests of studying."""

from datetime import UTC, datetime, timedelta

from ebbtide.study.deck import Deck, word_pair
from ebbtide.study.session import Session

START = datetime(2027, 3, 1, 18, tzinfo=UTC)
DAY = timedelta(days=1)


def words(count, name="words"):
    pairs = (word_pair(f"{name}{n}", f"{name} term {n}", f"{name} meaning {n}") for n in range(count))
    return Deck(name, [card for pair in pairs for card in pair])


def typed(decks, **settings):
    return Session(decks, formats=["recall"], **settings)


def sit(session, at=START, knows=lambda question: True, seconds=10, limit=2000):
    """Answer until the day is done, by a clock of our own and with no durations. Returns the questions."""
    asked = []
    while len(asked) < limit and (question := session.next(at=at)):
        at += timedelta(seconds=seconds)
        session.answer(question, question.card.answer if knows(question) else None, at=at)
        asked.append(question)
    return asked


def after_one_look():
    """A learner who misses each card the first time, and never again."""
    seen = set()
    return lambda question: question.item in seen or bool(seen.add(question.item))


def items(questions):
    return [question.item for question in questions]
