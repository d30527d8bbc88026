"""The exponents of the gain that `exam` and `retain` expect of a review."""

from typing import NamedTuple


class Weights(NamedTuple):
    """Each is the power to which one factor is raised."""

    review: float = 1.0
    room: float = 1.0
    foothold: float = 0.0
    fading: float = 0.3
    spacing: float = 0.7
    best_gap: float = -3.0
    expansion: float = 0.0
    practice: float = -0.3
    streak: float = -0.5
    missed: float = 0.0
    repetition: float = -0.3
    novelty: float = 1.0
    crowding: float = 0.3
    lag: float = 15.0
    crowded: float = 0.4
    share: float = 0.2


class Tuning(NamedTuple):
    """Weights for an exam that is many days off, for its last study day, and for no exam."""

    early: Weights = Weights()
    last: Weights = Weights()
    retain: Weights = Weights(best_gap=-2.0, review=2.0)


TUNED = Tuning()
