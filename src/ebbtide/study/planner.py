"""Draw up a day's agenda from the settings and the answers so far."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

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
from ebbtide.study.policies.gain import HORIZON
from ebbtide.study.policies.weights import TUNED, Tuning
from ebbtide.study.settings import POLICIES, Settings

NO_TRACES = np.zeros(0, strength.TRACE)


@dataclass(frozen=True)
class Planner:
    """What stays the same from day to day. A session, its forecasts and the simulator all plan through one.

    Attributes:
        cards, decks: For each place in the syllabus, the numbers of its card and its deck in the learner's memory.
        courses: For each place, a position in `exams`.
    """

    settings: Settings
    cards: NDArray[np.int32]
    decks: NDArray[np.int32]
    courses: NDArray[np.int32]
    exams: Sequence[datetime | date | None]
    tuning: Tuning = TUNED

    def exam_moments(self, now: float) -> list[float]:
        """Return when each course's exam is; infinity if it has none ahead."""
        calendar = self.settings.calendar
        moments = (math.inf if exam is None else calendar.exam_moment(exam, now) for exam in self.exams)
        return [moment if moment > now else math.inf for moment in moments]

    def agenda(self, memory: Memory, now: float, pace: Pace, traces: Records = NO_TRACES) -> Agenda:
        """Make the agenda of the day that `now` is in, with nothing answered yet."""
        settings, calendar = self.settings, self.settings.calendar
        policy, day = POLICIES.index(settings.policy or "exam"), calendar.day(now)
        exams = self.exam_moments(now) if policy == EXAM else [math.inf] * len(self.exams)
        slots, courses, today = np.zeros(len(self.cards), SLOT), self._courses(exams, day), np.zeros(1, TODAY)
        _lay_out(memory.usage, self.cards, self.decks, self.courses, slots, courses, today)
        budget, end = MINUTE * settings.minutes, calendar.end(day)
        return Agenda(policy, settings.target, budget, end, pace, slots, courses, today, traces)

    def _courses(self, exams: list[float], day: date) -> Records:
        calendar = self.settings.calendar
        later = [math.inf if exam == math.inf else max(0, (calendar.day(exam) - day).days - 1) for exam in exams]
        days = [1 + min(count, HORIZON / DAY) for count in later]
        courses = []
        for exam, later_days, days_left in zip(exams, later, days, strict=True):
            weights = list(self.tuning.retain)
            if exam < math.inf:
                blend = zip(self.tuning.early, self.tuning.last, strict=True)
                weights = [early + (last - early) / days_left for early, last in blend]
            courses.append((exam, later_days, math.log(min(days) / days_left), 0, *weights))
        return np.array(courses, COURSE)


@kernel
def _lay_out(
    usage: Records,
    cards: NDArray[np.int32],
    decks: NDArray[np.int32],
    course_of: NDArray[np.int32],
    slots: Records,
    courses: Records,
    today: Records,
) -> None:
    for place, slot in enumerate(slots):
        slot.card, slot.deck, slot.course = cards[place], decks[place], course_of[place]
        courses[slot.course].unseen += usage[slot.card].answers == 0
    today[0].last_card = -1
    for age in range(RECENT):
        today[0].recent[age] = -1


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
            note_answer(today, agenda.slots[place_of[card]], answers[row], seconds_spent(answers, row))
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
