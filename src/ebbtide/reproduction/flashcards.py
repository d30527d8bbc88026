"""Microsoft Education Labs' Flashcards: its three graphs, and its claims about what a learner meets."""

from collections.abc import Mapping, Sequence

import numpy as np

from ebbtide.models.contract import Records
from ebbtide.reports.page import Table
from ebbtide.reproduction.findings import Claim, Findings, Paper, judge
from ebbtide.reproduction.formulas import check_formulas
from ebbtide.reproduction.study_period import MISTAKEN, SECONDS, Scenario, study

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
    return Paper("Microsoft Flashcards", introduction, [check_formulas(), _study_periods(periods)])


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
