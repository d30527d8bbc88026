"""Mozer, Howe and Pashler (2004): Table 1, Figures 1 to 3, the three predictions and TD(lambda)."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import SymLogNorm

from ebbtide.models.contract import Floats
from ebbtide.reports.charts import INK, Chart
from ebbtide.reports.page import Table
from ebbtide.reproduction.findings import Claim, Findings, Paper, judge
from ebbtide.testing_effect import (
    CompleteProcessing,
    Design,
    Estimate,
    Result,
    SelfGeneratedTarget,
    best_learning_rate,
    run,
)

Run = Callable[..., Result]

_DESIGNS = {"SEE": Design("SEE", 40), "SSE": Design("SSE", 30)}
_PRINTED = {"SEE": (0.389, 0.321), "SSE": (0.356, 0.258)}
_EXCHANGED = {"SEE": _PRINTED["SSE"], "SSE": _PRINTED["SEE"]}
_HUMAN = {"SEE": "42.0% / 36.0% and 43.0% / 36.0%", "SSE": "40.0% / 32.7%"}

_SAME, _NEAR = 0.004, 0.015  # between two means of 1,000 runs: within sampling error, and a small part of the effect
_RATES = (0.0025, 0.005, 0.01, 0.02, 0.03, 0.04, 0.06, 0.1)
_SELF_RATES = (0, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.04, 0.08)


def reproduce(seed: int, runs: int = 1000) -> Paper:
    """Run every simulation `runs` times, as the paper does with 1,000."""
    seeded = partial(run, runs=runs, seed=seed)
    best_rates = {name: best_learning_rate(design, runs=runs // 4, seed=seed) for name, design in _DESIGNS.items()}
    introduction = (
        "Mozer, Howe and Pashler (2004) explain why test-then-study (TS) beats study-only (SO) with a small network. "
        f"Our figures are mean squared errors over {runs:,} runs, ± one standard error. The paper gives no learning "
        f"rate: ours, {CompleteProcessing().learning_rate}, was fitted to its Table 1 with the rows exchanged, so that "
        "match is no independent test. We inferred its equations from its prose, and have not seen its figures."
    )
    others = (_figure_1, _figure_2, _figure_3, _td_lambda)
    return Paper(
        "The testing-effect network", introduction, [_table_1(seeded, best_rates), *(piece(seeded) for piece in others)]
    )


def _table_1(run: Run, best_rates: Mapping[str, float]) -> Findings:
    ours = {name: run(design) for name, design in _DESIGNS.items()}
    by_rule = {name: run(design, CompleteProcessing(best_rates[name])) for name, design in _DESIGNS.items()}
    by_rate = {
        rate: [run(design, CompleteProcessing(rate)).benefit for design in _DESIGNS.values()] for rate in (*_RATES, 1)
    }
    failing = [rate for rate, benefits in by_rate.items() if not all(map(_above_zero, benefits))]
    rates = " and ".join(f"{rate:.3f}" for rate in best_rates.values())
    claims = [
        Claim(
            "Testing lowers the error in both experiments",
            "by " + " and ".join(f"{so - ts:.3f}" for so, ts in _PRINTED.values()),
            "by " + " and ".join(str(result.benefit) for result in ours.values()),
            judge(all(_above_zero(result.benefit) for result in ours.values())),
        ),
        _match("Table 1, as printed", _PRINTED, ours),
        _match("Table 1, with its two rows exchanged", _EXCHANGED, ours),
        _match(f"The same at the paper's best-error rates, {rates}", _EXCHANGED, by_rule),
        Claim(
            "The benefit is robust to the learning rate",
            "no figure",
            f"tried from {min(by_rate)} to {max(by_rate)}; absent at {', '.join(map(str, failing)) or 'none'}",
            judge(not failing, partly=len(failing) < len(by_rate) / 2),
        ),
    ]
    rows = [
        [
            f"{name}, {design.items} items",
            _HUMAN[name],
            *map(_pair, (_PRINTED[name], _means(ours[name]), _means(by_rule[name]))),
        ]
        for name, design in _DESIGNS.items()
    ]
    caption = (
        "Table 1; each cell is SO / TS. People's errors are Carrier and Pashler's (1992), as the paper quotes them. "
        "As printed, one testing epoch beats two, against the paper's own account of its Figure 2, so its rows may "
        "have been transposed."
    )
    numbers = {
        "table1": {name: dict(zip(("so", "ts"), _means(result), strict=True)) for name, result in ours.items()},
        "table1_at_best_rates": {
            name: {"rate": best_rates[name], **_numbers(found)} for name, found in by_rule.items()
        },
        "benefit_by_rate": [{"rate": rate, "SEE": see.mean, "SSE": sse.mean} for rate, (see, sse) in by_rate.items()],
    }
    headers = ("Design", "People's errors", "The paper's network", "Ours", "Ours, at the best rate")
    return Findings(claims, numbers, [Table(headers, rows, caption)])


def _match(claim: str, paper: Mapping[str, tuple[float, float]], ours: Mapping[str, Result]) -> Claim:
    means = {name: _means(result) for name, result in ours.items()}
    miss = np.abs(np.subtract(list(paper.values()), list(means.values()))).max()
    theirs, mine = (", ".join(f"{name} {_pair(pair)}" for name, pair in table.items()) for table in (paper, means))
    return Claim(claim, theirs, f"{mine}; off by up to {miss:.3f}", judge(miss < _SAME, partly=miss < _NEAR))


def _figure_1(run: Run) -> Findings:
    grid = [[run("SEE", SelfGeneratedTarget(rate, self_rate)) for self_rate in _SELF_RATES] for rate in _RATES]
    harm = np.array([[-result.benefit.mean for result in row] for row in grid])
    dip = max((result.benefit for row in grid for result in row), key=lambda benefit: benefit.mean)
    gain = max(row[0].overall.mean - result.overall.mean for row in grid for result in row[1:])
    claims = [
        Claim(
            "Figure 1: under Hypothesis 1, TS never beats SO",
            "TS less SO is 0 or more",
            f"dips to -{dip}; rises to {harm.max():.3f}",
            judge(not _above_zero(dip)),
        ),
        Claim(
            "Hypothesis 1 does not explain the testing effect",
            "no setting enhances learning",
            f"at its best, learning one's own guess changes the overall error by {-gain:+.4f}",
            judge(gain < _SAME and dip.mean < _NEAR),
        ),
    ]
    numbers = {"figure1": {"rates": _RATES, "self_rates": _SELF_RATES, "ts_less_so": harm.tolist()}}
    caption = (
        "Figure 1. Error on TS less error on SO items under Hypothesis 1. In the first column the two conditions are "
        "the same, so it shows only sampling error."
    )
    return Findings(claims, numbers, [Chart(caption, [partial(_plot_grid, harm)])])


def _figure_2(run: Run) -> Findings:
    results = {design: run(design) for design in ("SSS", "SSE", "SEE", "EEE")}
    _, second, third = (Estimate.of(before.ts_by_run - after.ts_by_run) for before, after in pairwise(results.values()))
    spill_over = Estimate.of(results["SSS"].so_by_run - results["EEE"].so_by_run)
    claims = [
        Claim("Figure 2: two tests help more than one", "SEE beats SSE", f"by {second}", judge(_above_zero(second))),
        Claim(
            "Prediction 1: a test in the first epoch changes little",
            "EEE is about level with SEE",
            f"it lowers the TS error by {third}",
            judge(0 <= third.mean < second.mean / 2),
        ),
        Claim(
            "Prediction 2: SO items gain from being among TS items",
            "SO is better in EEE than in SSS",
            f"by {spill_over}",
            judge(_above_zero(spill_over)),
        ),
    ]
    chart = Chart("Figure 2. Error by design.", [partial(_plot_errors, "Design", results)], row_inches=2.8)
    return Findings(claims, {"figure2": {design: _numbers(result) for design, result in results.items()}}, [chart])


def _figure_3(run: Run) -> Findings:
    results = {
        gap: run("SEE", CompleteProcessing(asynchrony=gap)) for gap in (0, 0.25, 0.5, 1, 2, 3, 4, 5, 7.5, 10, 20)
    }
    benefits = [result.benefit.mean for result in results.values()]
    returns = -np.diff([result.ts.mean for result in results.values()]) / np.diff(list(results))
    claim = Claim(
        "Prediction 3, Figure 3: a longer asynchrony helps more",
        "with diminishing returns",
        ", ".join(f"{results[gap].benefit.mean:.3f} at {gap:g} s" for gap in (0.25, 2, 5, 20)),
        judge((np.diff(benefits) > -_SAME).all() and (returns > 0).all() and (np.diff(returns) < 0).all()),
    )
    panel = partial(_plot_errors, "Seconds from cue to target", results)
    numbers = {"figure3": [{"asynchrony": gap, **_numbers(result)} for gap, result in results.items()]}
    return Findings([claim], numbers, [Chart("Figure 3. Error by cue-target asynchrony.", [panel], row_inches=2.8)])


def _td_lambda(run: Run) -> Findings:
    results = {value: run("SEE", CompleteProcessing(td_lambda=value)) for value in (0, 0.3, 0.5, 0.7, 0.9, 1)}
    ours = f"the benefit is {results[0].benefit} at λ = 0 and {results[1].benefit} at λ = 1"
    claim = Claim("TD(λ): how the benefit depends on λ", "left open, so there is nothing to match", ours, "untested")
    caption = "The TD(λ) extension, which the paper only sketches. The form of the rule is ours."
    numbers = {"td_lambda": [{"lambda": value, **_numbers(result)} for value, result in results.items()]}
    return Findings([claim], numbers, [Chart(caption, [partial(_plot_errors, "λ", results)], row_inches=2.8)])


def _above_zero(estimate: Estimate) -> bool:
    return estimate.mean > 3 * estimate.standard_error  # three, since some claims take the largest of many


def _means(result: Result) -> tuple[float, float]:
    return result.so.mean, result.ts.mean


def _numbers(result: Result) -> dict[str, float]:
    so, ts = result.so, result.ts
    return {"so": so.mean, "ts": ts.mean, "so_error": so.standard_error, "ts_error": ts.standard_error}


def _pair(errors: tuple[float, float]) -> str:
    return "{:.3f} / {:.3f}".format(*errors)


def _plot_errors(label: str, results: Mapping[Any, Result], axes: Axes) -> None:
    axes.plot(list(results), list(map(_means, results.values())), "o-", label=["Study only", "Test, then study"])
    axes.set(xlabel=label, ylabel="Mean squared error")


def _plot_grid(harm: Floats, axes: Axes) -> None:
    axes.pcolormesh(harm, cmap="RdBu_r", norm=SymLogNorm(0.1, vmin=-1, vmax=1), edgecolors="white")
    for (row, column), value in np.ndenumerate(harm):
        axes.text(
            column + 0.5, row + 0.5, f"{value:z.3f}", ha="center", va="center", color="white" if value > 0.12 else INK
        )
    axes.set_xticks(np.arange(len(_SELF_RATES)) + 0.5, map(str, _SELF_RATES))
    axes.set_yticks(np.arange(len(_RATES)) + 0.5, map(str, _RATES))
    axes.set(xlabel="Learning rate for the network's own guess", ylabel="Learning rate for the true target")
    axes.grid(False)
