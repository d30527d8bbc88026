"""`exam` and `retain`: ask the card whose review adds most recall at the deadline, per second that it takes."""

import math

from ebbtide.compiled import kernel
from ebbtide.models.contract import Memory, Parameters, Record
from ebbtide.study.agenda import Agenda, is_owed, is_set_aside, recall_at
from ebbtide.study.calendar import DAY, MINUTE
from ebbtide.study.pace import expected_seconds
from ebbtide.study.policies.retention import is_due

HORIZON = 30 * DAY
"""How far ahead a gain is measured if no exam comes sooner."""

_WANTED = 1000.0  # beyond any log gain, so that it sets wanted cards above 0 and the others below
_DOUBT = 0.02  # no prediction is trusted to be nearer than this to 0 or 1
_KNOWN = 0.98
_ENOUGH_IN_A_ROW, _ENOUGH_ON_LAST_DAY = 3, 8


@kernel
def priority(parameters: Parameters, memory: Memory, agenda: Agenda, slot: Record, now: float) -> float:
    """Rank a card by its gain per second. The result is below 0 if the card can wait for another day."""
    course, usage = agenda.courses[slot.course], memory.usage[slot.card]
    ahead = min(max(course.exam - now, MINUTE), HORIZON)
    gap = max(now - _last_seen(memory, slot.card), 1.0)
    spacing = course.spacing * math.log(gap / (gap + ahead * math.exp(course.best_gap)))
    p = recall_at(parameters, memory, slot, now)
    rate = course.urgency + spacing - math.log(expected_seconds(agenda.pace, p))
    if not usage.answers:
        crowding = min(max(crowding_of(agenda, course), 0.02), 1.0)
        rate += course.novelty * math.log(1 + _DOUBT - p) + course.crowding * math.log(crowding)
        return float(rate + _WANTED)
    later = recall_at(parameters, memory, slot, now + ahead)
    rate += (
        course.review
        + course.room * math.log(1 + _DOUBT - later)
        + course.foothold * math.log(_DOUBT + later)
        + course.fading * math.log(1 + _DOUBT - p)
        + course.practice * math.log(usage.answers)
        + course.repetition * math.log(1 + slot.asked)
    )
    if usage.streak > 0:
        rate += course.streak * math.log(1 + usage.streak)
        if usage.answers > 1:
            rate += course.expansion * math.log(gap / (gap + usage.last - usage.previous))
    else:
        rate += course.missed
    if is_set_aside(slot):
        wanted = False
    elif is_owed(slot):
        wanted = True
    elif course.exam < math.inf:
        wanted = later < _KNOWN and slot.streak < (_ENOUGH_IN_A_ROW if course.later_days else _ENOUGH_ON_LAST_DAY)
    else:
        wanted = is_due(parameters, memory, agenda, slot)
    return float(rate + (_WANTED if wanted else -_WANTED))


@kernel
def crowding_of(agenda: Agenda, course: Record) -> float:
    """Return the share of the study time before an exam that one look at each unseen card would take."""
    left = agenda.budget * (1 + course.later_days) - agenda.today[0].spent
    return float(course.unseen * agenda.pace.wrong / max(left, 1.0))


@kernel
def must_return(agenda: Agenda, slot: Record, now: float) -> bool:
    """Tell whether a missed card has waited long enough, or the sitting is about to end without it."""
    today, course = agenda.today[0], agenda.courses[slot.course]
    if not is_owed(slot):
        return False
    crowded = course.exam < math.inf and crowding_of(agenda, course) > course.crowded
    if crowded and today.returns > course.share * today.answered:
        return False
    left = min(agenda.budget - today.spent, course.exam - now)
    return bool(today.answered - slot.turn >= course.lag or left <= today.owed * agenda.pace.wrong)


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
