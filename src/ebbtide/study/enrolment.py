"""A learner joined to a syllabus: what turns their answers into the arrays that the planner works on."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ebbtide.models import strength
from ebbtide.models.contract import Records
from ebbtide.models.learner import Learner
from ebbtide.study.agenda import Agenda
from ebbtide.study.feedback import Feedback
from ebbtide.study.forecast import Exam, Forecaster
from ebbtide.study.pace import measure_pace
from ebbtide.study.planner import NO_TRACES, Planner, catch_up, trace_answers
from ebbtide.study.policies.choice import choose
from ebbtide.study.settings import Settings
from ebbtide.study.syllabus import Syllabus


class Enrolment:
    """Everything here but its three arguments is a cache, made when it is first needed."""

    def __init__(self, syllabus: Syllabus, settings: Settings, learner: Learner) -> None:
        self.syllabus, self.settings, self.learner = syllabus, settings, learner
        self._traces, self._traced, self._revision = NO_TRACES, 0, -1
        self._chosen: tuple[object, tuple[Agenda, int, bool]] | None = None

    def agenda(self, now: float) -> Agenda:
        """Return the agenda of the day that `now` is in, with that day's answers counted."""
        planner, calendar = self._planner(now), self.settings.calendar
        memory, answers = self.learner.memory, self.learner.answers
        agenda = planner.agenda(memory, now, measure_pace(answers), self._flashcard_traces())
        catch_up(memory, agenda, self._place_of, answers, calendar.start(calendar.day(now)))
        return agenda

    def choose(self, now: float) -> tuple[Agenda, int, bool]:
        """Return the agenda, the place of the best card or -1 if there are none, and whether today has work left."""
        learner = self.learner
        state = now, len(learner), learner.revision
        if self._chosen is None or self._chosen[0] != state:  # an app asks for the question, and then for the day
            agenda, places = self.agenda(now), np.arange(len(self._cards), dtype=np.int32)
            self._chosen = state, (agenda, *choose(learner.model.parameters, learner.memory, agenda, places, now))
        return self._chosen[1]

    def forecaster(self, now: float) -> Forecaster:
        """Return the starting point of forecasts."""
        planner, agenda, syllabus = self._planner(now), self.agenda(now), self.syllabus
        exams = []
        for position, time in enumerate(planner.exam_moments(now)):
            covered = syllabus.deck_of == position
            covered[[place for place, deck in syllabus.shared if deck == position]] = True
            if time < math.inf and covered.any():
                exams.append(Exam(syllabus.decks[position].name, time, np.flatnonzero(covered)))
        exams.sort(key=lambda exam: exam.time)
        return Forecaster(planner, self.learner.model.parameters, self.learner.memory, agenda, exams, now)

    def is_latest(self, feedback: Feedback) -> bool:
        """Tell whether the learner's latest answer is this one."""
        card = self.learner.card_number(feedback.question.item, feedback.question.cue)
        answers = self.learner.answers
        return len(answers) > 0 and (answers[-1]["card"], answers[-1]["time"]) == (card, feedback.at.timestamp())

    def _planner(self, now: float) -> Planner:
        """Plan a card that is in several decks for whichever has the nearest exam."""
        syllabus = self.syllabus
        exams = [self.settings.exams.get(deck.name) for deck in syllabus.decks]
        decks = syllabus.deck_of.copy() if syllabus.shared else syllabus.deck_of
        planner = Planner(self.settings, self._cards, self._groups, decks, exams)
        if syllabus.shared:
            moments = planner.exam_moments(now)
            for place, deck in syllabus.shared:
                if moments[deck] < moments[decks[place]]:
                    decks[place] = deck
        return planner

    @cached_property
    def _cards(self) -> NDArray[np.int32]:
        return self.learner.card_numbers(self.syllabus.keys)

    @cached_property
    def _groups(self) -> NDArray[np.int32]:
        numbers = np.array([self.learner.deck_number(name) for name in self.syllabus.groups], np.int32)
        return numbers[self.syllabus.group_of]

    @cached_property
    def _place_of(self) -> NDArray[np.int32]:
        places = np.full(self._cards.max(initial=-1) + 1, -1, np.int32)
        places[self._cards] = np.arange(len(self._cards))
        return places

    def _flashcard_traces(self) -> Records:
        if self.settings.policy == "flashcards":
            answers, room = self.learner.answers, len(self.learner.memory.cards)
            if self._revision != self.learner.revision or len(self._traces) < room:
                self._traces, self._traced, self._revision = np.zeros(room, strength.TRACE), 0, self.learner.revision
            trace_answers(self._traces, answers[self._traced :])
            self._traced = len(answers)
        return self._traces
