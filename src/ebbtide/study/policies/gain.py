"""`exam` and `retain`: ask the card whose review adds most recall at the deadline, per second that it takes.

The model is trusted to say where a card stands, but not what a review would cause, as it learned from logs in which
hard cards came back sooner. The gain is instead a product of a few factors, with powers tuned in simulation.
"""

import math

import numpy as np

from ebbtide.compiled import kernel
from ebbtide.models.contract import Memory, Parameters, Record
from ebbtide.study.agenda import Agenda, is_owed, is_set_aside, recall_at
from ebbtide.study.calendar import DAY, HOUR, MINUTE
from ebbtide.study.pace import expected_seconds
from ebbtide.study.policies.retention import interval_bounds, is_due

HORIZON = 30 * DAY
"""How far ahead a gain is measured if no exam comes sooner."""

_WANTED = 1000.0  # beyond any log gain, so that it sets wanted cards above 0 and the others below
_FAIRNESS = 100.0  # what a course's log gains lose once it has had its share of the day
_DUE_FIRST = 0.6  # of the day; were it all, a learner who seldom reaches the target would never meet a new card
_RESCUE = 5.0  # in a long backlog, it pays to start with the cards that can still be recalled
_BEFORE_NEW = 30.0  # what puts a due card before every new one
_DOUBT = 0.02  # no prediction is trusted to be nearer than this to 0 or 1
_KNOWN = 0.98
_ENOUGH_IN_A_ROW, _ENOUGH_ON_LAST_DAY = 3, 8
_FAR_OFF = 14  # days
_UNHURRIED = 1 / 3  # of the time left, for one look at each unseen card
_RETURN_AFTER = 20  # questions
_AMPLE_PER_CARD = 2 * MINUTE
_RATION = 0.1  # of the day's questions


@kernel
def priority(parameters: Parameters, memory: Memory, agenda: Agenda, slot: Record, now: float, floor: float) -> float:
    """Rank a card by the log of its gain per second. The result is below 0 if the card can wait for another day.

    A card that is sure to rank below `floor` may get minus infinity instead, which spares most of the predictions.
    """
    course, usage = agenda.courses[slot.course], memory.usage[slot.card]
    ahead, used = min(max(course.exam - now, MINUTE), HORIZON), course.spent / (course.share * agenda.budget)
    rate = _log_spacing(course, now - _last_seen(memory, slot.card), ahead) - _FAIRNESS * min(used, 5.0)
    if not usage.answers:
        return _WANTED + rate + _log_novelty(agenda, course, recall_at(parameters, memory, slot, now))
    rate += _log_history(course, usage)
    ceiling, long_term = rate + _best_log_outlook(agenda, course), _is_long_term(agenda, course)
    if ceiling + _WANTED + _BEFORE_NEW * long_term < floor:
        return -math.inf
    due = long_term and is_due(parameters, memory, agenda, slot)
    if ceiling - _WANTED < floor and not (due or is_owed(slot) or course.exam < math.inf):
        return -math.inf
    p, later = recall_at(parameters, memory, slot, now), recall_at(parameters, memory, slot, now + ahead)
    rate += _log_outlook(agenda, course, p, later) + (_precedence(usage, now, p, used) if due else 0.0)
    wanted = due or is_owed(slot) or _exam_wants(course, slot, later)
    return rate + (_WANTED if wanted and not is_set_aside(agenda, slot) else -_WANTED)


@kernel
def _log_spacing(course: Record, gap: float, ahead: float) -> float:
    """Weigh the time since a fact was last seen: in minutes within a sitting, and in days against the deadline."""
    gap = max(gap, 1.0)
    within_sitting, between_sittings = gap / (gap + 10 * MINUTE), (gap + 2 * HOUR) / (gap + 2 * HOUR + ahead)
    return float(course.lag * rough_log(within_sitting) + course.spacing * rough_log(between_sittings))


@kernel
def _log_novelty(agenda: Agenda, course: Record, p: float) -> float:
    return float(course.novelty * rough_log(1 + _DOUBT - p) - rough_log(expected_seconds(agenda.pace, p)))


@kernel
def _log_history(course: Record, usage: Record) -> float:
    flawless = min(usage.right, 3) if usage.right == usage.answers else 0
    return float(course.review + course.practice * rough_log(usage.answers) + course.flawless * flawless)


@kernel
def _log_outlook(agenda: Agenda, course: Record, p: float, later: float) -> float:
    """Weigh a review of a card whose recall is `p` now, and will be `later` at the deadline if it is left alone."""
    at_deadline = course.room * rough_log(1 + _DOUBT - later) + course.foothold * rough_log(_DOUBT + later)
    return float(at_deadline + course.fading * rough_log(1 + _DOUBT - p) - rough_log(expected_seconds(agenda.pace, p)))


@kernel
def _best_log_outlook(agenda: Agenda, course: Record) -> float:
    """Return a value that `_log_outlook` cannot pass, with a margin for `_DOUBT` and for `rough_log`."""
    best = course.foothold / (course.room + course.foothold)
    at_deadline = course.room * rough_log(1 - best) + course.foothold * rough_log(best)
    margin = 0.06 * (1 + course.room + course.foothold + course.fading)
    return float(at_deadline - rough_log(min(agenda.pace.right, agenda.pace.wrong)) + margin)


@kernel
def _precedence(usage: Record, now: float, p: float, used: float) -> float:
    """Put a due card before new ones: for most of the day, or in a long backlog for all of it."""
    if now - usage.last > max(interval_bounds(usage)[1], HORIZON):
        return _BEFORE_NEW + _RESCUE * rough_log(min(_DOUBT + p, 1.0))
    return _BEFORE_NEW if used < _DUE_FIRST else 0.0


@kernel
def _exam_wants(course: Record, slot: Record, later: float) -> bool:
    enough = _ENOUGH_IN_A_ROW if course.later_days else _ENOUGH_ON_LAST_DAY
    return bool(course.exam < math.inf and later < _KNOWN and slot.streak < enough)


@kernel
def _is_long_term(agenda: Agenda, course: Record) -> bool:
    """Tell whether there is no exam, or one so far off that the unseen cards need not be hurried."""
    hurried = course.unseen * agenda.pace.wrong > _UNHURRIED * _seconds_left(agenda, course)
    return bool(course.later_days > _FAR_OFF and not hurried)


@kernel
def must_return(agenda: Agenda, slot: Record, usage: Record, now: float) -> bool:
    """Tell whether a card's first miss of the day has waited long enough, or the sitting may end without it.

    A miss at first sight is only an introduction. When time before an exam is short, an introduction to another card
    is worth more than its return, so those returns are rationed.
    """
    today, course = agenda.today[0], agenda.courses[slot.course]
    if slot.streak >= 0 or slot.asked - slot.right > 1:
        return False
    time_is_short = _seconds_left(agenda, course) < _AMPLE_PER_CARD * course.cards and not _is_long_term(agenda, course)
    if usage.answers == 1 and time_is_short and today.returns > _RATION * today.answered:
        return False
    questions_left = min(agenda.budget - today.spent, course.exam - now) / agenda.pace.wrong
    return bool(today.answered - slot.turn >= min(_RETURN_AFTER, questions_left - 1))


@kernel
def _seconds_left(agenda: Agenda, course: Record) -> float:
    """Return the study time before a course's exam; infinity if it has none."""
    return float(max(agenda.budget * (1 + course.later_days) - agenda.today[0].spent, 1.0))


@kernel
def _last_seen(memory: Memory, card: int) -> float:
    """Return when the fact was last shown, by this card or a sibling."""
    last, other = -1e18, card
    while True:
        if memory.usage[other].answers:
            last = max(last, memory.usage[other].last)
        other = memory.links[other].sibling
        if other == card:
            return last


@kernel
def rough_log(value: float) -> float:
    """Return a logarithm to within 0.006, from a float's exponent and a parabola, in a fraction of the time."""
    bits = np.float64(value).view(np.int64)
    fraction = (bits & (2**52 - 1)) * 2.0**-52
    return float((bits >> 52) - 1023 + fraction * (1.3466 - 0.3466 * fraction)) * math.log(2)
