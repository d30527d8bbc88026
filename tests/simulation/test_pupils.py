import math

import numpy as np
import pytest

from ebbtide.simulation import actr
from ebbtide.simulation.pupils import KINDS, make_pupil, mean_recall, respond, study_outside
from ebbtide.simulation.scenarios import FIRST_SITTING, Scenario
from ebbtide.study.calendar import DAY


def pupil(kind, **situation):
    return make_pupil(KINDS[kind], Scenario("test", cards=200, days=1, minutes=1, **situation), 0, 1, seed=0)


def test_actr_follows_its_equations():
    values, traces = actr.ActR(0.2, 0.3, -0.7, 0.25, 1.0), np.zeros(1, actr.TRACES)[0]
    actr.practise(values, traces, 0.0)
    actr.practise(values, traces, 100.0)
    activation = math.log(500**-0.2 + 400 ** -(0.2 + 0.3 * 100**-0.2))
    assert actr.recall(values, traces, 500.0, 0.0) == pytest.approx(1 / (1 + math.exp((-0.7 - activation) / 0.25)))


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_learns_from_nothing_forgets_and_gains_by_spacing(kind):
    def after(gap):
        learner = pupil(kind)
        assert mean_recall(learner, FIRST_SITTING) == 0
        for repeat, card in np.ndindex(4, 200):
            respond(learner, card, FIRST_SITTING + repeat * gap + card / 100)
        return [mean_recall(learner, FIRST_SITTING + 3 * gap + wait) for wait in (DAY, 30 * DAY)]

    massed, spaced = after(20), after(DAY)
    assert massed[0] > massed[1] > 0
    assert spaced[1] > massed[1] or kind == "rpl"  # its wrong answers weaken a memory, and spacing brings more of them


def test_known_cards_and_outside_study_give_a_head_start():
    assert mean_recall(pupil("fsrs", known=0.5), FIRST_SITTING) == pytest.approx(0.5 * 0.95)
    learner = pupil("fsrs", outside=0.2)
    study_outside(learner, FIRST_SITTING)
    assert 25 < np.count_nonzero(learner.states["stability"]) < 55
