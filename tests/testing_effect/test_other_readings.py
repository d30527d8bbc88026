"""The readings of the paper's equations that were rejected, each run with the errors that ruled it out."""

from types import SimpleNamespace

import numpy as np
import pytest

from ebbtide.testing_effect import CompleteProcessing, Design, run
from tests.testing_effect import plain_loop


def reading(leak_on, factor, rate):
    def step(trial):
        settled, a = np.where(trial.tested, plain_loop.TESTED, plain_loop.STUDIED)[:, None], trial.asymptote
        y = settled * a if leak_on == "output" else np.tanh(settled * np.arctanh(a.clip(-1 + 1e-16, 1 - 1e-16)))
        return rate * (trial.target - y) * {"none": 1, "1 - y^2": 1 - y**2, "1 - a^2": 1 - a**2}[factor]

    return SimpleNamespace(step=step, distractors=0, decay=0, settled_at_test=plain_loop.FINAL)


@pytest.mark.parametrize(
    ("leak_on", "factor", "rates", "expected"),
    [
        ("output", "none", (0.032, 0.033), (0.365, 0.227, 0.386, 0.304)),
        ("output", "1 - y^2", (0.020, 0.022), (0.311, 0.362, 0.350, 0.379)),
        ("output", "1 - a^2", (0.024, 0.030), (0.322, 0.293, 0.328, 0.320)),
        ("net input", "1 - a^2", (0.024, 0.030), (0.318, 0.290, 0.324, 0.317)),
        ("net input", "none", (0.066, 0.149), (0.273, 0.210, 0.232, 0.252)),
        ("net input", "1 - y^2", (0.030, 0.284), (0.247, 0.380, 0.131, 0.418)),
    ],
)
def test_other_update_rules_weaken_or_reverse_the_effect(leak_on, factor, rates, expected, monkeypatch):
    # In single precision tanh reaches 1 too soon for the net input to be read back from it.
    monkeypatch.setattr("ebbtide.testing_effect.design._signs", lambda shape, rng: rng.choice([-1.0, 1.0], shape))
    designs = Design("SEE", 40), Design("SSE", 30)
    results = [
        run(design, reading(leak_on, factor, rate), runs=300) for design, rate in zip(designs, rates, strict=True)
    ]
    assert [error.mean for result in results for error in (result.so, result.ts)] == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize(
    ("td_lambda", "benefit"), [(0, 0.001), (0.3, 0.007), (0.5, 0.015), (0.7, 0.030), (0.9, 0.061), (1, 0.079)]
)
def test_suttons_trace_would_lose_the_effect_at_small_lambda(td_lambda, benefit):
    settled = np.average([plain_loop.settled(step + 1) for step in range(20)], weights=td_lambda ** np.arange(20))
    equivalent = CompleteProcessing(asynchrony=-2 * np.log2(1 - settled))
    assert run("SEE", equivalent).benefit.mean == pytest.approx(benefit, abs=0.006)
