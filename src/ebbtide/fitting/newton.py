"""Maximum likelihood by Newton's method on the Fisher information, damped where its steps overshoot."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ebbtide.fitting.likelihood import Score
from ebbtide.models.contract import Floats

_MAX_STEPS = 200
_MAX_DAMPING = 1e12
_LEAST_INFORMATION = 4.0  # less leaves a standard error above 0.5, even with all the other values known


@dataclass(frozen=True)
class Problem:
    """A likelihood over a vector of values within bounds.

    Attributes:
        loss: The negative log likelihood at a point.
        score: The same with its derivatives.
        tolerance: The gain in log likelihood that is not worth another step.
    """

    loss: Callable[[Floats], float]
    score: Callable[[Floats], Score]
    low: Floats
    high: Floats
    tolerance: float


@dataclass(frozen=True)
class Solution:
    """The best values, the score there, and which of them the log says enough about to have moved."""

    values: Floats
    score: Score
    free: NDArray[np.bool_]


def informative(score: Score) -> NDArray[np.bool_]:
    """Mark the values that the log says enough about."""
    return np.diag(score.information) >= _LEAST_INFORMATION


def maximise(problem: Problem, values: Floats) -> Solution:
    """Climb from `values` to the nearest maximum."""
    score, damping = problem.score(values), 0.0
    free = informative(score)
    for _ in range(_MAX_STEPS):
        free |= informative(score)
        while damping < _MAX_DAMPING:
            step = _step(problem, values, score, free, damping)
            promised = step @ score.gradient - step @ score.information @ step / 2
            if 0 <= promised < problem.tolerance:
                return Solution(values + step, score, free)
            gained = score.loss.total - problem.loss(values + step)
            if not gained > promised / 4 or promised < 0:
                damping = max(4 * damping, 1.0)
            elif gained > promised * 3 / 4:
                damping /= 8
            if gained > 0:
                break
        else:
            break
        values = values + step
        score = problem.score(values)
    return Solution(values, score, free)


def _step(problem: Problem, values: Floats, score: Score, free: NDArray[np.bool_], damping: float) -> Floats:
    """Solve for the damped Newton step; a value that would cross a bound stops there, and the rest adjust."""
    step, moving = np.zeros(len(values)), free.copy()
    while moving.any():
        curvature = score.information[np.ix_(moving, moving)] + damping * np.eye(moving.sum())
        slope = score.gradient[moving] - score.information[np.ix_(moving, ~moving)] @ step[~moving]
        step[moving] = np.linalg.lstsq(curvature, slope, rcond=1e-12)[0]
        allowed = np.clip(step, problem.low - values, problem.high - values)
        if not (stopped := allowed != step).any():
            break
        step, moving = allowed, moving & ~stopped
    return step
