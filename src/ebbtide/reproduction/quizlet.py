"""Mooney, Sun and Bomgardner (2017): Figure 1, Tables 1 to 3 and, given real answers, Figures 2 and 3."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ebbtide.evaluation.evaluate import evaluate_shards
from ebbtide.evaluation.results import Evaluation, Standings
from ebbtide.evaluation.splits import Split
from ebbtide.fitting.shards import LocalShards
from ebbtide.log.schema import Log
from ebbtide.models.contract import Floats
from ebbtide.models.encoding import encode
from ebbtide.models.learner import Learner
from ebbtide.reports.charts import COLOURS, Chart
from ebbtide.reports.evaluation import plot_auc
from ebbtide.reproduction.findings import Claim, Findings, Paper, judge
from ebbtide.reproduction.recovery import recover_mlr, recover_rpl

History = Sequence[tuple[float, bool]]
"""The seconds at which a card was answered, and whether rightly."""

_START = datetime(2017, 11, 30, tzinfo=UTC)
_FIGURE_1: History = ((0, False), (120, True), (240, False), (360, True), (480, True), (600, True))
_HORIZONS = np.array([1.0, 60.0, 3600.0, 86_400.0, 30 * 86_400.0])
_MODELS = ("rpl", "mlr")

_BETTER = "RPL is more accurate than MLR", "RPL has the higher AUC"
_MIXED = "Figure 2: RPL wins where formats are mixed", "significantly"
_EXPERIENCE = "Figure 3: both do better after two trials than after one", "significantly"
_FIRST = "Figure 3: the first answer cannot be predicted", "an AUC of about 0.5"


def reproduce(seed: int, data: Log | None = None, answers: int = 1_500_000) -> Paper:
    """Simulate as many answers as the paper fitted MLR to, and a third of that for RPL, whose fit is slower."""
    introduction = (
        "Mooney, Sun and Bomgardner (2017) predict recall by regression (MLR) and by a recurrent power law (RPL). "
        "Quizlet's data is not public, so its own results cannot be reproduced. We check that the published parameters "
        "behave as described and come back from simulated answers, and test its comparisons on a log that you give."
    )
    rng = np.random.default_rng(seed)
    pieces = [_figure_1(rng), recover_mlr(answers, rng), recover_rpl(answers // 3, rng), compare_on(data)]
    return Paper("Quizlet's recall models", introduction, pieces)


def _curve(history: History, seconds: Floats) -> Floats:
    learner = Learner("rpl")
    for time, correct in history:
        learner.record("card", correct, at=_START + timedelta(seconds=time))
    return learner.curve("card", [_START + timedelta(seconds=time) for time in seconds])


def _afterwards(history: History) -> Floats:
    return _curve(history, history[-1][0] + _HORIZONS)


def _figure_1(rng: np.random.Generator) -> Findings:
    times, outcomes = np.exp(rng.uniform(0, 15, (50, 10))).cumsum(axis=1), rng.random((50, 10)) < 0.7
    histories = [list(zip(*card, strict=True)) for card in zip(times.tolist(), outcomes.tolist(), strict=True)]
    as_said = [
        (change > 0).all() if correct else (change < 0).all()
        for history in histories
        for change, (_, correct) in zip(
            np.diff([_afterwards(history[: end + 1]) for end in range(len(history))], axis=0), history[1:], strict=True
        )
    ]
    resets = _curve(_FIGURE_1, np.array([time for time, _ in _FIGURE_1], float))
    massed, spaced = (_afterwards([(0, True), (gap, True)])[-1] for gap in (10, 86_400))
    claims = [
        Claim("Figure 1: recall resets after every answer", "to 1", f"to {resets.min():g}", judge((resets == 1).all())),
        Claim(
            "Figure 1: right answers flatten a curve, wrong ones steepen it",
            "always",
            f"in {sum(as_said)} of {len(as_said)} random updates, at every horizon from 1 s to 30 days",
            judge(all(as_said)),
        ),
        Claim(
            "A right answer after a longer gap helps more",
            "the spacing effect",
            f"recall 30 days on is {massed:.3f} after a gap of 10 s and {spaced:.3f} after a day",
            judge(spaced > massed),
        ),
    ]
    seconds = np.arange(0.0, _FIGURE_1[-1][0] + 120, 0.5)
    recall = _curve(_FIGURE_1, seconds)
    chart = Chart(
        "Figure 1. One card under the published RPL.", [partial(_plot_figure_1, seconds, recall)], row_inches=2.8
    )
    return Findings(
        claims,
        {"figure1": {"answers": _FIGURE_1, "seconds": seconds[::20].tolist(), "recall": recall[::20].tolist()}},
        [chart],
    )


def _plot_figure_1(seconds: Floats, recall: Floats, axes: Axes) -> None:
    axes.plot(seconds / 60, recall)
    for label, outcome, marker, colour in (("right", True, "o", COLOURS[2]), ("wrong", False, "X", COLOURS[1])):
        minutes = [time / 60 for time, correct in _FIGURE_1 if correct == outcome]
        axes.plot(minutes, np.ones(len(minutes)), marker, color=colour, markersize=8, label=label)
    axes.set(xlabel="Minutes", ylabel="Recall")


def compare_on(data: Log | None) -> Findings:
    """Test the paper's comparisons of RPL and MLR on real answers, if there are any."""
    if data is None:
        remedy = "needs real answers: pass --data LOG"
        return Findings([Claim(*claim, remedy, "untested") for claim in (_BETTER, _MIXED, _EXPERIENCE, _FIRST)], {}, [])
    split = Split("learner", 0.5, folds=2) if data.answers["learner"].n_unique() >= 5 else Split("time", 0.5)
    evaluation = evaluate_shards(LocalShards(encode(data.answers)), _MODELS, split, force=True)
    overall, palette = evaluation.overall, dict(zip(_MODELS, COLOURS, strict=False))
    formats, trials = overall.breakdowns["format"], overall.breakdowns["past_trials"]
    mixed = _rpl_wins(_MIXED, overall) if len(formats) > 1 else Claim(*_MIXED, "this log has one format", "untested")
    panels = [
        partial(plot_auc, "Figure 2. By format", {**formats, "all": overall} if len(formats) > 1 else formats, palette),
        partial(plot_auc, "Figure 3. By past trials", trials, palette),
    ]
    chart = Chart(f"AUC on your log, with 95% intervals. {evaluation.method}", panels)
    claims = [_rpl_wins(_BETTER, overall), mixed, _experience(evaluation), _first_answer(evaluation)]
    return Findings(claims, {"evaluation": evaluation.to_dict()}, [chart, *evaluation.notices])


def _rpl_wins(claim: tuple[str, str], found: Standings) -> Claim:
    gap = found.difference("rpl", "mlr").auc
    if gap.value is None:
        return Claim(*claim, "the held-out answers are all right or all wrong", "untested")
    aucs = " against ".join(f"{found.scores[model].auc.value:.3f}" for model in _MODELS)
    return Claim(*claim, f"AUC {aucs}, a difference of {gap:+.3f}", judge(gap.sign > 0, partly=gap.value > 0))


def _aucs(evaluation: Evaluation, past_trials: str) -> Floats:
    """Give a row of AUC, low and high for each model; NaN where there is none."""
    found = evaluation.overall.breakdowns["past_trials"].get(past_trials)
    figures = [found.scores[model].auc for model in _MODELS] if found else []
    return np.array([(auc.value, auc.low, auc.high) for auc in figures] or np.full((2, 3), np.nan), float)


def _experience(evaluation: Evaluation) -> Claim:
    (one, _, one_high), (two, two_low, _) = _aucs(evaluation, "1").T, _aucs(evaluation, "2").T
    if np.isnan([one, two]).any():
        return Claim(*_EXPERIENCE, "too few second and third answers are held out", "untested")
    ours = "; ".join(f"{model} goes from {one[at]:.3f} to {two[at]:.3f}" for at, model in enumerate(_MODELS))
    return Claim(*_EXPERIENCE, ours, judge((two_low > one_high).all(), partly=(two > one).all()))


def _first_answer(evaluation: Evaluation) -> Claim:
    first, low, _ = _aucs(evaluation, "0").T
    if np.isnan(first).any():
        return Claim(*_FIRST, "too few first answers are held out", "untested")
    ours = "; ".join(f"{model} {auc:.3f}" for model, auc in zip(_MODELS, first, strict=True))
    return Claim(*_FIRST, ours, judge(not (low > 0.5).any()))
