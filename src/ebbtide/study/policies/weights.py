"""The exponents of the gain that `exam` and `retain` expect of a review."""

from typing import NamedTuple


class Weights(NamedTuple):
    """Each is the power to which one factor is raised."""

    review: float = 1.0
    room: float = 1.0
    foothold: float = 0.0
    fading: float = 0.3
    spacing: float = 0.7
    best_gap: float = 0.05
    expansion: float = 0.0
    practice: float = -0.3
    streak: float = -0.5
    missed: float = 0.0
    repetition: float = -0.3
    record: float = 0.0
    flawless: float = -0.5
    novelty: float = 1.0
    crowding: float = 0.3


class Tuning(NamedTuple):
    """Weights for an exam that is many days off, for its last study day, and for no exam."""

    early: Weights = Weights()
    last: Weights = Weights()
    retain: Weights = Weights(best_gap=0.14, review=2.0)


TUNED = Tuning(
    Weights(
        review=-0.23,
        room=0.41,
        foothold=1.22,
        fading=0.69,
        spacing=1.39,
        best_gap=2.14,
        expansion=-0.21,
        practice=-0.25,
        streak=0.01,
        missed=-0.47,
        repetition=0.11,
        record=1.32,
        novelty=0.85,
        crowding=-0.26,
    ),
    Weights(
        review=-0.13,
        room=0.54,
        foothold=1.24,
        fading=0.52,
        spacing=2.53,
        best_gap=0.78,
        expansion=0.25,
        practice=-0.76,
        streak=-0.90,
        missed=-0.92,
        repetition=-0.92,
        record=1.93,
        novelty=0.28,
        crowding=0.05,
    ),
    Weights(
        review=2.00,
        room=0.41,
        foothold=1.22,
        fading=0.69,
        spacing=1.39,
        best_gap=0.14,
        expansion=-0.21,
        practice=-0.25,
        streak=0.01,
        missed=-0.47,
        repetition=0.11,
        record=1.32,
        novelty=0.85,
        crowding=-0.26,
    ),
)
