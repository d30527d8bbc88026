import math

import numpy as np
import pytest

from ebbtide.models import strength
from tests.histories import DAY, learner_after

CONSTANTS = strength.StrengthParameters()


def trace(history):
    return learner_after("strength", history).memory.cards[0]


@pytest.mark.parametrize(
    ("before", "gap", "after"),
    [
        (30, 0, 30),
        (30, 1, 30.920937),
        (30, 21, 52.133140),
        (300, 60, 440.032733),
        (300, 208, 565.036253),
        (300, 86400, 5798.605266),
        (86400, 86400, 179794.278507),
    ],
)
def test_success_raises_strength_with_the_gap(before, gap, after):
    assert strength.strengthened(CONSTANTS, float(before), float(gap)) == pytest.approx(after, abs=1e-6)


@pytest.mark.parametrize(("before", "after"), [(300, 60), (100, 50), (20, 15), (2592000, 60)])
def test_failure_lowers_strength(before, after):
    assert strength.weakened(CONSTANTS, float(before)) == after


@pytest.mark.parametrize(
    ("history", "expected"),
    [("C@0", 300), ("W@0", 30), ("C@0 C@60", 440.032733), ("C@0 W@208", 60), ("S@0", 30), ("C@0 S@99", 300)],
)
def test_answers_set_the_strength(history, expected):
    assert trace(history)["strength"] == pytest.approx(expected, abs=1e-6)


def test_recall_is_one_half_on_the_lambda_date():
    due = strength.lambda_date(trace("C@0"))
    assert due == pytest.approx(207.94, abs=0.01)
    assert learner_after("strength", "C@0").recall("x", due) == pytest.approx(0.5)


def test_a_lapsed_card_recovers_within_days():
    history, time, hours = "C@0 W@208", 208, []
    for _ in range(6):
        time = max(time + DAY, round(strength.lambda_date(trace(history))))
        history += f" C@{time}"
        hours.append((strength.lambda_date(trace(history)) - time) / 3600)
    assert np.array(hours) == pytest.approx([0.5, 3.6, 12, 27, 51, 98], rel=0.05)


def test_a_miss_without_feedback_does_not_restart_the_curve():
    assert learner_after("strength", "C@0 W@100!").recall("x", 120) == pytest.approx(math.exp(-120 / 60))
    assert learner_after("strength", "W@0!").recall("x", 1) == CONSTANTS.unseen
