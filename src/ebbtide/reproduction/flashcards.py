"""Microsoft Education Labs' Flashcards: its three graphs, and its claims about what a learner meets."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from ebbtide.models.contract import Records
from ebbtide.models.strength import HALF_LIFE, StrengthParameters, retention, strengthened, weakened
from ebbtide.reports.charts import GREY, Chart
from ebbtide.reports.page import Table
from ebbtide.reproduction.findings import Claim, Findings, Paper, judge
from ebbtide.reproduction.study_period import MISTAKEN, SECONDS, Scenario, study
from ebbtide.study.policies.papers import NEVER_STUDIED, flashcards_weight

_CONSTANTS = StrengthParameters()
_STRENGTHS = {"30 s": 30.0, "1 min": 60.0, "5 min": 300.0}
_DAY, _YEAR = 86_400.0, 365 * 86_400.0

_SCENARIOS = {
    "5 unknown": Scenario(5),
    "20 unknown": Scenario(20),
    "20, half known": Scenario(10, known=10),
    "100 unknown": Scenario(100),
    "100, 90% known": Scenario(10, known=90),
    "20 unknown, 6-18 s a card": Scenario(20, slowest=18),
    "20 new and 20 overdue, forgotten": Scenario(20, overdue=20),
    "20 new and 100 overdue, forgotten": Scenario(20, overdue=100),
    "20 unknown, 2 always failed": Scenario(18, hopeless=2),
    "20 unknown, 3 always failed": Scenario(17, hopeless=3),
}


def reproduce(seed: int, runs: int = 300) -> Paper:
    """Check the formulas, and simulate `runs` study periods with each deck."""
    introduction = (
        "The Flashcards white paper gives its formulas but only one of their constants, and no results. The other "
        "constants are ours, chosen to meet its statements. So a claim that holds here shows that the design can work "
        "as described, not that Microsoft's did. The learners are simulated."
    )
    rng = np.random.default_rng(seed)
    periods = {name: [study(scenario, rng) for _ in range(runs)] for name, scenario in _SCENARIOS.items()}
    return Paper("Microsoft Flashcards", introduction, [_formulas(), _study_periods(periods)])


def _formulas() -> Findings:
    waits = _waits_when_reviewed_on_time(6)
    by_gap = [strengthened(_CONSTANTS, 300.0, gap) for gap in np.arange(60.0, 3600, 60)]
    heaviest_waiting = flashcards_weight(100 * _YEAR, 50 * _YEAR)
    overtaking = [_seconds_to_overtake(strength) for strength in (30.0, 60.0, _DAY)]
    claims = [
        Claim(
            "Recall starts at 100%, and is 50% on the lambda-date",
            "100%, 50%",
            f"{retention(0.0, 300.0):.0%}, {retention(HALF_LIFE * 300, 300.0):.0%}",
            judge(np.allclose([retention(0.0, 300.0), retention(HALF_LIFE * 300, 300.0)], [1, 0.5])),
        ),
        Claim(
            "A longer gap strengthens more, but less than in proportion",
            "a square root",
            f"a strength of 300 s becomes {by_gap[0]:.0f} s after a minute and {by_gap[9]:.0f} s after ten",
            judge((np.diff(by_gap) > 0).all() and (np.diff(by_gap, 2) < 0).all()),
        ),
        Claim(
            "Intervals grow with each success",
            "no figure",
            f"reviewed when due, a known card waits {', '.join(f'{wait / 60:.0f}' for wait in waits)} minutes",
            judge((np.diff(waits) > 0).all()),
        ),
        Claim(
            "A card that is not due never outweighs a new one",
            "below 0.5",
            f"{heaviest_waiting:.2f} after 50 years",
            judge(heaviest_waiting < NEVER_STUDIED),
        ),
        Claim(
            "A card just failed outranks one long unstudied",
            "ensured by the last term",
            f"only once it is due again, {min(overtaking):.0f} to {max(overtaking):.0f} s after the failure",
            judge(max(overtaking) <= 1, partly=max(overtaking) < SECONDS),
        ),
    ]
    caption = (
        "The paper's three graphs, for three strengths. The dotted line marks 50% recall, or the weight of a new card."
    )
    chart = Chart(caption, [_plot_forgetting, _plot_strengthening, _plot_weight], columns=3, row_inches=2.9)
    return Findings(claims, {"seconds_to_overtake": overtaking, "intervals": waits}, [chart])


def _waits_when_reviewed_on_time(count: int) -> list[float]:
    strengths = [_CONSTANTS.first_known]
    while len(strengths) < count:
        strengths.append(strengthened(_CONSTANTS, strengths[-1], HALF_LIFE * strengths[-1]))
    return [HALF_LIFE * strength for strength in strengths]


def _seconds_to_overtake(strength: float) -> float:
    """Find how soon after a failure a card outweighs one that was known at first sight, a year ago."""
    failed, rival = weakened(_CONSTANTS, strength), flashcards_weight(_CONSTANTS.first_known, _YEAR)
    return next((float(wait) for wait in np.arange(SECONDS) if flashcards_weight(failed, wait) > rival), SECONDS)


def _study_periods(periods: Mapping[str, Sequence[Records]]) -> Findings:
    summaries = {name: _summarise(runs) for name, runs in periods.items()}
    turns = np.concatenate([run for runs in periods.values() for run in runs])
    repeats = turns[turns["strength"] > 0]
    moved = np.sign(repeats["new_strength"] - repeats["strength"]) * np.where(repeats["right"], 1, -1)
    twice = int(((np.diff(turns["card"]) == 0) & (np.diff(turns["time"]) > 0)).sum())
    missed = {name: summary["corrected"] for name, summary in summaries.items() if summary["corrected"] < 1}
    exceptions = (
        f"; with the others, {min(missed.values()):.0%} to {max(missed.values()):.0%} of the time" if missed else ""
    )
    claims = [
        Claim(
            "Due cards come first, then new ones, then the longest unseen",
            "always",
            f"in {turns['in_order'].mean():.0%} of {len(turns):,} turns",
            judge(turns["in_order"].all()),
        ),
        Claim(
            "A success raises the strength and a failure lowers it",
            "always",
            f"{np.mean(moved < 0):.0%} go the wrong way; {np.mean(moved == 0):.0%} change nothing",
            judge((moved > 0).all(), partly=(moved >= 0).all()),
        ),
        Claim(
            "No single card is repeated too often",
            "no figure",
            f"{twice} turns repeat the card before",
            judge(not twice),
        ),
        Claim(
            "A card marked as known by mistake returns within 10 minutes",
            "could be corrected in a session",
            f"always with {len(summaries) - len(missed)} of {len(summaries)} decks" + exceptions,
            judge(not missed, partly=len(missed) < len(summaries) / 2),
        ),
    ]
    rows = [
        [
            name,
            f"{found['corrected']:.0%}",
            f"{found['median_return']:.0f} s" if found["median_return"] < SECONDS else "over 10 min",
            f"{found['new_cards']:.1f}",
            f"{found['median_wait_after_failure']:.0f} s",
        ]
        for name, found in summaries.items()
    ]
    headers = ("Deck", "Mistake back in time", "Its median return", "New cards started", "Median wait after a failure")
    caption = "Simulated 10-minute periods, 3-9 s a card. The learner forgets exponentially, at strengths of their own."
    return Findings(claims, {"study_periods": summaries}, [Table(headers, rows, caption)])


def _summarise(runs: Sequence[Records]) -> dict[str, float]:
    returns = np.array([min(turns["time"][turns["card"] == MISTAKEN][1:], default=SECONDS) for turns in runs])
    by_card = np.concatenate([np.sort(turns, order=["card", "time"]) for turns in runs])
    gaps = np.diff(by_card["time"])
    return {
        "corrected": float(np.mean(returns < SECONDS)),
        "median_return": float(np.median(returns)),
        "new_cards": float(np.sum(by_card["strength"] == 0) / len(runs)),
        "median_wait_after_failure": float(np.median(gaps[(np.diff(by_card["card"]) == 0) & ~by_card["right"][:-1]])),
    }


def _plot_forgetting(axes: Axes) -> None:
    seconds = np.linspace(0, SECONDS, 200)
    for label, strength in _STRENGTHS.items():
        axes.plot(seconds, [retention(elapsed, strength) for elapsed in seconds], label=label)
    axes.axhline(0.5, color=GREY, linewidth=1, linestyle=":")
    axes.set(title="Forgetting", xlabel="Seconds", ylabel="Recall")


def _plot_strengthening(axes: Axes) -> None:
    gaps = np.linspace(0, 4, 200)
    for strength in _STRENGTHS.values():
        axes.plot(gaps, [strengthened(_CONSTANTS, strength, gap * strength) / strength for gap in gaps])
    axes.set(title="Strength after a success", xlabel="Gap ÷ old strength", ylabel="New ÷ old strength")


def _plot_weight(axes: Axes) -> None:
    gaps = np.linspace(0, 5, 400)
    for strength in _STRENGTHS.values():
        axes.plot(gaps, [flashcards_weight(strength, gap * HALF_LIFE * strength) for gap in gaps])
    axes.axhline(NEVER_STUDIED, color=GREY, linewidth=1, linestyle=":")
    axes.set(title="Weight", xlabel="Gap ÷ time to the lambda-date", ylabel="Weight")
