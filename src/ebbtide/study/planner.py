"""Draw up a day's agenda from the settings and the answers so far."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from ebbtide.compiled import kernel
from ebbtide.models import strength
from ebbtide.models.contract import Floats, Memory, Parameters, Records
from ebbtide.study.agenda import (
    COURSE,
    EXAM,
    FLASHCARD_CONSTANTS,
    RECENT,
    SLOT,
    TODAY,
    Agenda,
    note_answer,
    note_recent,
    recall_at,
)
from ebbtide.study.calendar import DAY, MINUTE
from ebbtide.study.pace import Pace, seconds_spent
from ebbtide.study.policies.planned import HORIZON
from ebbtide.study.policies.weights import TUNED, Tuning
from ebbtide.study.settings import POLICIES, Settings

NO_TRACES = np.zeros(0, strength.TRACE)

_NOTHING_YET = (0.0, 0, 0, 0, -1, [-1] * RECENT)
_UNCOUNTED = (0, 0, 0.0, 0.0, 0.0)
_LEAST_SHARE = 0.02


@dataclass(frozen=True)
class Planner:
    """What stays the same from day to day. A session, its forecasts and the simulator all plan through one.

    Attributes:
        cards, groups: For each place in the syllabus, the numbers of its card and its deck in the learner's memory.
        decks: For each place, a position in `exams`.
    """

    settings: Settings
    cards: NDArray[np.int32]
    groups: NDArray[np.int32]
    decks: NDArray[np.int32]
    exams: Sequence[datetime | date | None]
    tuning: Tuning = TUNED

    def exam_moments(self, now: float) -> list[float]:
        """Return when each deck's exam is; infinity if it has none ahead."""
        calendar = self.settings.calendar
        moments = (math.inf if exam is None else calendar.exam_moment(exam, now) for exam in self.exams)
        return [moment if moment > now else math.inf for moment in moments]

    def agenda(self, memory: Memory, now: float, pace: Pace, traces: Records = NO_TRACES) -> Agenda:
        """Make the agenda of the day that `now` is in, with nothing answered yet."""
        settings, calendar = self.settings, self.settings.calendar
        policy, day = POLICIES.index(settings.policy or "exam"), calendar.day(now)
        moments = self.exam_moments(now) if policy == EXAM else [math.inf] * len(self.exams)
        exams = sorted(set(moments))
        courses = np.array([self._course(exam, day) for exam in exams], COURSE)
        course_of_deck = np.array([exams.index(moment) for moment in moments], np.int32)
        slots, today = np.zeros(len(self.cards), SLOT), np.array([_NOTHING_YET], TODAY)
        _lay_out(memory.usage, self.cards, self.groups, self.decks, course_of_deck, slots, courses)
        courses["share"] = _shares(courses["need"].tolist(), courses["later_days"].tolist())
        budget, end = MINUTE * settings.minutes, calendar.end(day)
        return Agenda(policy, settings.target, budget, end, pace, slots, courses, today, traces)

    def later_agenda(self, agenda: Agenda, memory: Memory, now: float) -> Agenda:
        """Go on from one imagined day to another."""
        later = self.agenda(memory, now, agenda.pace, agenda.traces)
        later.today["last_card"], later.today["recent"] = agenda.today["last_card"], agenda.today["recent"]
        return later

    def _course(self, exam: float, day: date) -> tuple[float, ...]:
        if exam == math.inf:
            return *self.tuning.retain, exam, math.inf, *_UNCOUNTED
        later_days = max(0, (self.settings.calendar.day(exam) - day).days - 1)
        blend = zip(self.tuning.early, self.tuning.last, strict=True)
        return *(early + (last - early) / (1 + later_days) for early, last in blend), exam, later_days, *_UNCOUNTED


def _shares(needs: list[float], later_days: list[float]) -> list[float]:
    """Split today's time between courses, given nearest exam first.

    Each would get time in proportion to its need, were it not for the exams: a course with a later one can catch up
    afterwards, so the nearer take their part first. A course with no exam claims no more than the others together.
    """
    if len(needs) < 2:
        return [1.0] * len(needs)
    if later_days[-1] == math.inf:
        needs = [*needs[:-1], min(needs[-1], sum(needs[:-1]))]
    days = [min(1 + later, HORIZON / DAY) for later in later_days]
    days_per_need = min(left / max(need, 1.0) for left, need in zip(days, accumulate(needs), strict=True))
    taken = accumulate(need * days_per_need / left for need, left in zip(needs[:-1], days, strict=False))
    return [max(after - before, _LEAST_SHARE) for before, after in pairwise([0.0, *taken, 1.0])]


@kernel
def _lay_out(
    usage: Records,
    cards: NDArray[np.int32],
    groups: NDArray[np.int32],
    decks: NDArray[np.int32],
    course_of_deck: NDArray[np.int32],
    slots: Records,
    courses: Records,
) -> None:
    for place, slot in enumerate(slots):
        slot.card, slot.deck, slot.course = cards[place], groups[place], course_of_deck[decks[place]]
        course, history = courses[slot.course], usage[slot.card]
        course.cards += 1
        course.unseen += history.answers == 0
        course.need += 1 / (1 + max(history.streak, 0))


@kernel
def catch_up(memory: Memory, agenda: Agenda, place_of: NDArray[np.int32], answers: Records, start: float) -> None:
    """Count the answers of the day that began at `start`. Those to cards outside the syllabus cost it no time."""
    today, last = agenda.today[0], len(answers)
    while last and answers[last - 1].time >= agenda.end:
        last -= 1
    first = last
    while first and answers[first - 1].time >= start:
        first -= 1
    for row in range(first, last):
        card = answers[row].card
        if card < len(place_of) and place_of[card] >= 0:
            note_answer(agenda, agenda.slots[place_of[card]], answers[row], seconds_spent(answers, row))
    for row in range(max(0, last - RECENT), last):
        note_recent(memory, today, answers[row].card)


@kernel
def trace_answers(traces: Records, answers: Records) -> None:
    """Keep the strengths that `flashcards` goes by, whichever model makes the predictions."""
    for answer in answers:
        strength.learn(FLASHCARD_CONSTANTS, traces[answer.card], answer)


@kernel
def recall_all(parameters: Parameters, memory: Memory, slots: Records, time: float, p: Floats) -> None:
    """Write down each card's chance of being recalled unaided at a time."""
    for place, slot in enumerate(slots):
        p[place] = recall_at(parameters, memory, slot, time)
