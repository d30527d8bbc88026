"""The powers in the gain that `exam` and `retain` expect of a question."""

from typing import NamedTuple


class Weights(NamedTuple):
    """Each weight multiplies one term in the log of a question's gain.

    Attributes:
        lag: The time since the fact was last seen, on a scale that levels off after some minutes.
        spacing: The same time, as a share of the time from then to the deadline.
        novelty: For a new card, the chance that it is not known already. The rest are for reviews.
        review: A constant, which sets reviews against new cards.
        room: The chance of a miss at the deadline, if the card is left alone.
        foothold: The chance of recall then, since a card that has yet to take hold gains little from one review.
        fading: The chance of a miss now, since an easy retrieval teaches little.
        practice: The number of answers so far, each of which adds less than the last.
        flawless: For a card that has never been missed, its number of answers, up to three.
    """

    lag: float
    spacing: float
    novelty: float
    review: float
    room: float
    foothold: float
    fading: float
    practice: float
    flawless: float


class Tuning(NamedTuple):
    """Weights for an exam that is many days off, for its last study day, and for no exam."""

    early: Weights
    last: Weights
    retain: Weights


TUNED = Tuning(
    early=Weights(
        lag=1.2, spacing=1.2, novelty=1.2, review=1.2, room=1.4, foothold=1.5, fading=1.1, practice=-2.1, flawless=-1.9
    ),
    last=Weights(
        lag=1.5, spacing=1.3, novelty=0.7, review=-0.6, room=0.7, foothold=1.2, fading=0.8, practice=-0.3, flawless=-2.0
    ),
    retain=Weights(
        lag=1.9, spacing=1.2, novelty=0.9, review=3.0, room=1.5, foothold=0.5, fading=1.0, practice=-1.5, flawless=-2.6
    ),
)
"""Tuned on ACT-R and FSRS learners; `benchmarks/tune_policies.py` searches onward from them."""
