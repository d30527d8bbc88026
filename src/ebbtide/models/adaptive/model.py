"""The adaptive model's prediction and update."""

import json
import math
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from ebbtide.compiled import kernel
from ebbtide.log.formats import SELF_GRADED
from ebbtide.models.adaptive import history, kalman, laws, network, offsets
from ebbtide.models.adaptive.curves import falling, no_higher_after, position_of, remainder, value_at, within_reason
from ebbtide.models.adaptive.history import AGAIN, GOOD, HARD, STUDIED, Grade, Review
from ebbtide.models.adaptive.kalman import Evidence
from ebbtide.models.adaptive.lanes import Lanes, larger, load, repeat, smaller, store, total
from ebbtide.models.adaptive.network import Outlook
from ebbtide.models.adaptive.offsets import Standing, personal, standing_of
from ebbtide.models.adaptive.state import CARD, DECK, LEARNER, AdaptiveParameters, accepts
from ebbtide.models.contract import (
    Family,
    Memory,
    Question,
    Record,
    guess_rate,
    is_correct,
    logistic,
    question_of,
    with_guessing,
)

_TRANSFER = 0.2  # the share of a card's change, in log odds, that its siblings get
_HEAD_START = 0.3  # the share of a sibling's lead that a card has before it is first asked
_SHOWING = 0.8  # a study-only row is worth this much of the right answer that the learner might have given
_RETREAT = 0.005  # how fast, in positions an answer, a learner's reach is forgotten
_NEVER = 1e-6
_SUREST = 30.0  # log odds, which keeps chances strictly between 0 and 1


class Asked(NamedTuple):
    """A card at the moment of a question.

    Attributes:
        curve: Its curve for this learner.
        elapsed: Seconds since that curve began.
        position: The same, as a position on the curve.
        logit: The log odds of knowing the answer in the question's format, leaving out the sitting.
        free_logit: The same before any correction to the curve. The offsets and the network learn from this: were they
            to fight a correction, it would grow to match, and both would run away.
        borrowed: Whether the card is unseen, and has its curve from a sibling.
    """

    curve: Lanes
    elapsed: float
    position: float
    logit: float
    free_logit: float
    borrowed: bool


class _Prospect(NamedTuple):
    """All that decides a card's next curve, but for the answer: with its chance, and how the learner would stand."""

    outlook: Outlook
    review: Review
    reach: float
    chance: float
    if_wrong: Standing
    if_right: Standing


@kernel
def predict(parameters: AdaptiveParameters, memory: Memory, question: Question) -> float:
    """Return the chance of a right answer."""
    standing = standing_of(parameters, memory, question.card, question.deck)
    asked = ask(memory, standing, question)
    logit = asked.logit
    if question.live:
        logit += live_terms(parameters, memory.learner[0], memory.cards[question.card], standing, question, asked)[0]
    return chance_of(logit, question.options)


@kernel
def chance_of(logit: float, options: int) -> float:
    """Turn the log odds of knowing an answer into the chance of giving it."""
    return with_guessing(logistic(min(max(logit, -_SUREST), _SUREST)), guess_rate(options))


@kernel
def ask(memory: Memory, standing: Standing, question: Question) -> Asked:
    """Find a card's curve, and where on it a question falls."""
    card, borrowed = memory.cards[question.card], False
    if card.serial:
        free, elapsed = _free_curve(card, standing), question.time - card.anchor
        curve = falling(free + load(card.correction, 0))
    else:
        curve, elapsed = repeat(offsets.unseen_level(standing)), 0.0
        sibling = memory.cards[_latest_sibling(memory, question.card)]
        if sibling.serial:
            curve = curve + larger(_curve_of(sibling, standing) - curve, 0.0) * _HEAD_START
            elapsed, borrowed = question.time - sibling.anchor, True
        free = curve
    position, ease = position_of(elapsed), offsets.format_ease(standing, question)
    return Asked(curve, elapsed, position, value_at(curve, position) + ease, value_at(free, position) + ease, borrowed)


@kernel
def _free_curve(card: Record, standing: Standing) -> Lanes:
    return personal(load(card.curve, 0), load(card.traits, 0), standing)


@kernel
def _curve_of(card: Record, standing: Standing) -> Lanes:
    return falling(_free_curve(card, standing) + load(card.correction, 0))


@kernel
def _latest_sibling(memory: Memory, card: int) -> int:
    latest, other = card, memory.links[card].sibling
    while other != card:
        if memory.cards[other].serial > memory.cards[latest].serial:
            latest = other
        other = memory.links[other].sibling
    return latest


@kernel
def live_terms(
    parameters: AdaptiveParameters, learner: Record, card: Record, standing: Standing, question: Question, asked: Asked
) -> tuple[float, Lanes, Lanes]:
    """Return what being asked right now adds to the log odds, and the lasting and live features behind that."""
    fresh, live = (
        offsets.first_sight_features(card, question),
        offsets.live_features(learner, card, question.time, asked.borrowed),
    )
    return total(standing.offsets * fresh + kalman.live_offsets(parameters, learner, question.time) * live), fresh, live


@kernel
def lasting_features(card: Record, asked: Asked, question: Question, fresh: Lanes) -> Lanes:
    """Say how much each lasting offset moves a live question."""
    own = offsets.card_features(card, asked.position)
    if asked.borrowed and question.format != SELF_GRADED:  # it says nothing of what the learner knows untaught
        own = repeat(0.0)
    return own + offsets.format_features(question) + fresh


@kernel
def credit_of(grade: Grade, review: Review, chance: float) -> float:
    """Return how far an answer's curve lies from the network's wrong one to its right one."""
    return _SHOWING * chance if grade == STUDIED else review.credit * (grade != AGAIN)


@kernel
def update(parameters: AdaptiveParameters, memory: Memory, answer: Record) -> None:
    """Take in an answer: draw the card's new curve, pass some of the change to its siblings, and learn the learner."""
    learner, card, deck = memory.learner[0], memory.cards[answer.card], memory.decks[answer.deck]
    kalman.enter_sitting(parameters, learner, answer.time)
    review, question = history.review_of(learner, card, answer), question_of(answer, True)
    outlook = network.look_ahead(parameters, history.inputs_of(card, answer, review.gap))
    standing = standing_of(parameters, memory, question.card, question.deck)
    asked = ask(memory, standing, question)

    learner.reach = max(asked.position, learner.reach - _RETREAT)
    if_wrong = if_right = standing
    if answer.grade != STUDIED:
        today, fresh, live = live_terms(parameters, learner, card, standing, question, asked)
        lasting = lasting_features(card, asked, question, fresh)
        evidence = kalman.weigh(learner, deck, lasting, live, asked.free_logit + today, guess_rate(answer.options))
        if_wrong, if_right = _after(standing, evidence, False), _after(standing, evidence, True)
        kalman.absorb(parameters, learner, deck, evidence, is_correct(answer), review.slowness)

    unreviewed, after = remainder(asked.curve, asked.elapsed), if_right if is_correct(answer) else if_wrong
    prospect = _Prospect(outlook, review, learner.reach, chance_of(asked.logit, answer.options), if_wrong, if_right)
    curve = _lawful_curve(card, answer, prospect, asked.curve, unreviewed)
    drawn, traits = _draw(card, prospect, answer.grade, review)
    store(card.traits, 0, traits)
    _set_curve(card, drawn, curve, after, answer.time)
    history.note(learner, card, answer, review)

    other = memory.links[answer.card].sibling
    while other != answer.card:
        sibling = memory.cards[other]
        if sibling.serial:
            elapsed = answer.time - sibling.anchor
            moved = remainder(_curve_of(sibling, standing), elapsed) + (falling(curve) - unreviewed) * _TRANSFER
            _set_curve(sibling, remainder(load(sibling.curve, 0), elapsed), moved, after, answer.time)
        other = memory.links[other].sibling


@kernel
def _after(standing: Standing, evidence: Evidence, correct: bool) -> Standing:
    step = kalman.pull(evidence, correct)
    return Standing(standing.offsets + evidence.lasting * step, standing.level + evidence.deck * step)


@kernel
def _set_curve(card: Record, drawn: Lanes, wanted: Lanes, standing: Standing, time: float) -> None:
    """Store a curve of the network's, with the correction that makes it `wanted` for the learner as they stand."""
    store(card.curve, 0, drawn)
    store(card.correction, 0, within_reason(wanted) - _free_curve(card, standing))
    card.anchor = time


@kernel
def _draw(card: Record, prospect: _Prospect, grade: Grade, review: Review) -> tuple[Lanes, Lanes]:
    """Return the network's curve after an answer, and the card's traits."""
    manner = history.manner_of(grade, review)
    traits = offsets.traits_of(card, grade == AGAIN, manner, review.gap)
    return network.curve_after(prospect.outlook, credit_of(grade, review, prospect.chance), manner), traits


@kernel
def _imagine(card: Record, prospect: _Prospect, grade: Grade, review: Review) -> Lanes:
    """Return the learner's curve after an answer, before any law."""
    drawn, traits = _draw(card, prospect, grade, review)
    curve = personal(drawn, traits, prospect.if_right if grade > AGAIN else prospect.if_wrong)
    # Offsets for the horizons that a learner has been tested on overrule those for the ones beyond.
    return no_higher_after(curve, prospect.reach)


@kernel
def _lawful_curve(card: Record, answer: Record, prospect: _Prospect, before: Lanes, unreviewed: Lanes) -> Lanes:
    """Hold a plain wrong and a plain right answer to the laws, then add how the real one differed."""
    review, grade, shown = prospect.review, answer.grade, answer.grade == STUDIED
    plain = Review(review.gap, review.weight, review.credit, 0.0)
    failing, passing = (grade, grade) if shown else (np.uint8(AGAIN), np.uint8(GOOD))
    plain_wrong, plain_right = _imagine(card, prospect, failing, plain), _imagine(card, prospect, passing, plain)
    wrong, (least, most) = plain_wrong, laws.limits(before, unreviewed, review.gap, card.saw_answer)
    if not answer.feedback:
        wrong, least = laws.uncorrected(wrong, unreviewed), repeat(-math.inf)
    wrong, right = laws.lawful(wrong, plain_right, _NEVER if shown else prospect.chance, least, most, card.serial == 0)

    wrong = wrong + (_imagine(card, prospect, failing, review) - plain_wrong)
    if grade <= AGAIN:
        return wrong
    good = _imagine(card, prospect, passing, review)
    graded = good if grade == GOOD else _imagine(card, prospect, grade, review)
    graded = smaller(graded, good) if grade == HARD else larger(graded, good)
    # A lift that a plain answer needs is not also owed to one that stands apart from it.
    lift, apart = right - plain_right, larger(graded - plain_right, plain_right - graded)
    return larger(graded + lift - smaller(larger(lift, 0.0), apart), wrong)


def shipped() -> AdaptiveParameters:
    """Read the weights that `ebbtide train` wrote."""
    stored = json.loads((files("ebbtide.models.adaptive") / "weights.json").read_bytes())["parameters"]
    return AdaptiveParameters(**{name: np.array(values, np.float32) for name, values in stored.items()})


FAMILY = Family("adaptive", AdaptiveParameters, shipped, accepts, predict, update, CARD, deck=DECK, learner=LEARNER)
