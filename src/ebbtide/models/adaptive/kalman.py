"""Learn a learner's offsets from every answer, by an extended Kalman filter with a full covariance."""

import math
from typing import NamedTuple

import numpy as np

from ebbtide.compiled import kernel
from ebbtide.models.adaptive.lanes import WIDTH, Lanes, load, pack, store, times, total
from ebbtide.models.adaptive.offsets import starts_sitting
from ebbtide.models.adaptive.state import (
    ANSWER_DRIFT,
    MOST_VARIANCE,
    OFFSETS,
    SITTING_DRIFT,
    VARIANCE,
    AdaptiveParameters,
)
from ebbtide.models.contract import Record, logistic, with_guessing

FORM = range(WIDTH, WIDTH + 4)
"""The offsets that make up today's form."""
KEPT = np.ones(OFFSETS, np.float32)
"""How much of each offset outlasts an answer. Form fades by the answer, never by the second."""
KEPT[FORM] = 0.997, 0.85, 0.997, 0.97

_FIRST_OF_FORM, _END_OF_FORM = FORM.start, FORM.stop
_DECK_VARIANCE = 0.05
_LEAST_DECK_VARIANCE = 0.004  # so that a deck can still change after thousands of answers
SUREST = 12.0
"""Log odds past this are learned from as if they were this."""


class Evidence(NamedTuple):
    """What a question can reveal about the learner, before its answer is known.

    Attributes:
        lasting, live: The covariance of each offset with the question's log odds.
        deck: The same for the deck's offset.
        knows, chance: The predicted chance of knowing the answer, and of giving it.
        information: The Fisher information that the answer holds on the log odds.
        damping: What divides the update, since the log odds are themselves uncertain.
    """

    lasting: Lanes
    live: Lanes
    deck: float
    knows: float
    chance: float
    information: float
    damping: float


@kernel
def live_offsets(parameters: AdaptiveParameters, learner: Record, time: float) -> Lanes:
    """Return the offsets that apply only to the question being asked."""
    shift = load(learner.shift, WIDTH)
    if starts_sitting(learner, time):
        shift = shift * (1.0 - pack((1, 1, 1, 1)))
    return load(parameters.prior, WIDTH) + shift


@kernel
def enter_sitting(parameters: AdaptiveParameters, learner: Record, time: float) -> None:
    """After a break, forget the last sitting's form and grow less sure of the rest."""
    if not starts_sitting(learner, time):
        return
    for offset in range(OFFSETS):
        diagonal = offset * (OFFSETS + 1)
        if not learner.answers or _FIRST_OF_FORM <= offset < _END_OF_FORM:
            for other in range(OFFSETS):
                learner.covariance[offset * OFFSETS + other] = learner.covariance[other * OFFSETS + offset] = 0
            learner.shift[offset], learner.covariance[diagonal] = 0, parameters.prior[VARIANCE, offset]
        else:
            wider = learner.covariance[diagonal] + parameters.prior[SITTING_DRIFT, offset]
            learner.covariance[diagonal] = min(wider, MOST_VARIANCE)
    learner.last, learner.earlier_answers = time, learner.answers
    learner.last_surprise = learner.recent_surprise = learner.recent_slowness = 0
    learner.last_wrong = False


@kernel
def weigh(learner: Record, deck: Record, lasting: Lanes, live: Lanes, logit: float, guess: float) -> Evidence:
    """Work out the evidence in a question with these features and log odds."""
    matrix, lower = learner.covariance, WIDTH * OFFSETS
    with_lasting = times(lasting, matrix, 0, OFFSETS) + times(live, matrix, lower, OFFSETS)
    with_live = times(lasting, matrix, WIDTH, OFFSETS) + times(live, matrix, lower + WIDTH, OFFSETS)
    with_deck = max(_DECK_VARIANCE / (1 + _DECK_VARIANCE * deck.information), _LEAST_DECK_VARIANCE)
    variance = max(total(with_lasting * lasting + with_live * live), 0.0) + with_deck
    knows = logistic(min(max(logit, -SUREST), SUREST))
    chance = with_guessing(knows, guess)
    information = (1 - chance) * knows * knows / chance
    return Evidence(with_lasting, with_live, with_deck, knows, chance, information, 1 + information * variance)


@kernel
def pull(evidence: Evidence, correct: bool) -> float:
    """Return how far an outcome moves each offset, for each unit of its covariance with the log odds."""
    return (correct - evidence.chance) * evidence.knows / (evidence.chance * evidence.damping)


@kernel
def absorb(
    parameters: AdaptiveParameters, learner: Record, deck: Record, evidence: Evidence, correct: bool, slowness: float
) -> None:
    """Take in an outcome."""
    step, gain = pull(evidence, correct), evidence.information / evidence.damping
    store(learner.shift, 0, load(learner.shift, 0) + evidence.lasting * step)
    store(learner.shift, WIDTH, (load(learner.shift, WIDTH) + evidence.live * step) * load(KEPT, WIDTH))
    deck.offset += evidence.deck * step
    deck.information += gain
    root = math.sqrt(gain)  # shared between both factors, so that rounding keeps the matrix symmetric
    _narrow(parameters, learner, evidence.lasting * root, evidence.live * root)
    learner.last_surprise, learner.last_wrong = correct - evidence.chance, not correct
    learner.recent_surprise += 0.3 * (2 * learner.last_surprise - learner.recent_surprise)
    learner.recent_slowness += 0.2 * (slowness - learner.recent_slowness)


@kernel
def _narrow(parameters: AdaptiveParameters, learner: Record, lasting: Lanes, live: Lanes) -> None:
    """Take an outer product from the covariance; then let form fade and the other offsets drift."""
    matrix, kept = learner.covariance, load(KEPT, WIDTH)
    for row in range(WIDTH):
        upper, lower = row * OFFSETS, (WIDTH + row) * OFFSETS
        store(matrix, upper, load(matrix, upper) - lasting * lasting[row])
        store(matrix, upper + WIDTH, (load(matrix, upper + WIDTH) - live * lasting[row]) * kept)
        store(matrix, lower, (load(matrix, lower) - lasting * live[row]) * kept[row])
        store(matrix, lower + WIDTH, (load(matrix, lower + WIDTH) - live * live[row]) * (kept * kept[row]))
    for offset in range(OFFSETS):
        drift = parameters.prior[ANSWER_DRIFT, offset]
        if _FIRST_OF_FORM <= offset < _END_OF_FORM:
            drift = parameters.prior[VARIANCE, offset] * (np.float32(1) - KEPT[offset] * KEPT[offset])
        diagonal = offset * (OFFSETS + 1)
        matrix[diagonal] = min(matrix[diagonal] + drift, np.float32(MOST_VARIANCE))
