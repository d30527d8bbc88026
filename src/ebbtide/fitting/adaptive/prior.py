"""The slope of the loss with respect to the prior of a learner's offsets, by running the Kalman filter in reverse.

What the decks' offsets learn is taken as given. Each `by_x` below is the slope of the loss with respect to x.
"""

import numpy as np

from ebbtide.compiled import vector_kernel
from ebbtide.fitting.adaptive.loss import Weights, error
from ebbtide.models.adaptive.kalman import FORM, KEPT
from ebbtide.models.adaptive.lanes import WIDTH, load, repeat, store, times, total
from ebbtide.models.adaptive.state import ANSWER_DRIFT, MEAN, OFFSETS, SITTING_DRIFT, VARIANCE, Singles
from ebbtide.models.contract import Floats, Record, Records, logistic

_FIRST_OF_FORM, _END_OF_FORM = FORM.start, FORM.stop


def prior_slopes(learners: Records, steps: Records, weights: Weights) -> Floats:
    """Return a slope for each entry of the prior."""
    slopes, scratch = np.zeros((4, OFFSETS)), np.empty((OFFSETS + 1, OFFSETS), np.float32)
    by_past_shifts = np.zeros((len(steps), WIDTH), np.float32)
    _unwind(learners, steps, weights, scratch, by_past_shifts, slopes)
    return slopes


@vector_kernel
def _unwind(
    learners: Records,
    steps: Records,
    weights: Weights,
    scratch: Singles,
    by_past_shifts: Singles,
    slopes: Floats,
) -> None:
    by_covariance, by_shift = scratch[:OFFSETS], scratch[OFFSETS]
    for span in learners:
        for start in range(0, scratch.size, WIDTH):
            store(scratch, start, repeat(0.0))
        for row in range(span.first_answer + span.answers - 1, span.first_answer - 1, -1):
            step = steps[row]
            if step.answered:
                _unwind_fading(by_covariance, by_shift, slopes)
                surprise, by_ahead = -error(step.live, step), weights.ahead[row] * error(step.ahead, step)
                by_logit = _unwind_update(step, surprise, by_covariance, by_shift) - weights.live[row] * surprise
                for offset in range(OFFSETS):
                    by_shift[offset] += by_logit * step.features[offset]
                    slopes[MEAN, offset] += by_logit * step.features[offset]
                for offset in range(WIDTH):
                    by_past_shifts[step.forecast_from, offset] += by_ahead * step.features[offset]
                    slopes[MEAN, offset] += by_ahead * step.features[offset]
            store(by_shift, 0, load(by_shift, 0) + load(by_past_shifts, row * WIDTH))
            if step.starts_sitting:
                _unwind_break(row == span.first_answer, by_covariance, by_shift, slopes)


@vector_kernel
def _unwind_fading(by_covariance: Singles, by_shift: Singles, slopes: Floats) -> None:
    for offset in range(OFFSETS):
        if _FIRST_OF_FORM <= offset < _END_OF_FORM:
            slopes[VARIANCE, offset] += by_covariance[offset, offset] * (1 - KEPT[offset] * KEPT[offset])
        else:
            slopes[ANSWER_DRIFT, offset] += by_covariance[offset, offset]
        by_shift[offset] *= KEPT[offset]
        for half in 0, WIDTH:
            start = offset * OFFSETS + half
            store(by_covariance, start, load(by_covariance, start) * (load(KEPT, half) * KEPT[offset]))


@vector_kernel
def _unwind_update(step: Record, surprise: float, by_covariance: Singles, by_shift: Singles) -> float:
    """Go back over `kalman.weigh` and `kalman.absorb`; return the slope that they pass to the log odds."""
    information, damping, lower = step.information, step.damping, WIDTH * OFFSETS
    low, high = load(step.covariances, 0), load(step.covariances, WIDTH)
    mixed_low = times(low, by_covariance, 0, OFFSETS) + times(high, by_covariance, lower, OFFSETS)
    mixed_high = times(low, by_covariance, WIDTH, OFFSETS) + times(high, by_covariance, lower + WIDTH, OFFSETS)
    by_pull = total(load(by_shift, 0) * low + load(by_shift, WIDTH) * high)
    by_gain = -total(mixed_low * low + mixed_high * high)
    by_damping = -(by_pull * surprise + by_gain * information) / (damping * damping)

    features = load(step.features, 0), load(step.features, WIDTH)
    pull, gain, by_variance = surprise / damping, information / damping, by_damping * information
    halves = (  # of the slope with respect to the covariances, as the matrix is symmetric
        (load(by_shift, 0) * pull + features[0] * by_variance) * 0.5 - mixed_low * gain,
        (load(by_shift, WIDTH) * pull + features[1] * by_variance) * 0.5 - mixed_high * gain,
    )
    for offset in range(OFFSETS):
        half, feature = halves[offset // WIDTH][offset % WIDTH], step.features[offset]
        for part in range(2):
            start = offset * OFFSETS + part * WIDTH
            store(by_covariance, start, load(by_covariance, start) + features[part] * half + halves[part] * feature)

    # How the information changes with the log odds is taken as it would be without guessing.
    by_log_information = by_gain * gain + by_damping * (damping - 1)
    return float(by_log_information * (1 - 2 * logistic(step.live)) - by_pull * gain)


@vector_kernel
def _unwind_break(first: bool, by_covariance: Singles, by_shift: Singles, slopes: Floats) -> None:
    for offset in range(OFFSETS):
        anew = first or _FIRST_OF_FORM <= offset < _END_OF_FORM
        slopes[VARIANCE if anew else SITTING_DRIFT, offset] += by_covariance[offset, offset]
        if anew:
            by_shift[offset] = 0
            for other in range(OFFSETS):
                by_covariance[offset, other] = by_covariance[other, offset] = 0
