"""Whether a log holds enough to learn from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ebbtide.compiled import allocating_kernel
from ebbtide.models.contract import Records
from ebbtide.models.encoding import Histories
from ebbtide.models.replay import rows_of

FEWEST_ANSWERS = 300
FEWEST_OF_EACH_OUTCOME = 20

_DAY = 86_400


@dataclass(frozen=True)
class Census:
    """Counts of right and wrong answers, the first and last time, and the longest gap between a card's rows."""

    right: int = 0
    wrong: int = 0
    first: float = np.inf
    last: float = -np.inf
    longest_gap: float = 0.0

    @classmethod
    def of(cls, block: Histories) -> Self:
        """Take the census of a block."""
        return cls(*_count(block.learners, block.answers))

    def __add__(self, other: Self) -> "Census":
        times = min(self.first, other.first), max(self.last, other.last), max(self.longest_gap, other.longest_gap)
        return Census(self.right + other.right, self.wrong + other.wrong, *times)

    @property
    def answers(self) -> int:
        """How many rows have an outcome."""
        return self.right + self.wrong

    def objection(self) -> str | None:
        """Say why a fit on this log could not be trusted, if it could not."""
        if self.answers < FEWEST_ANSWERS:
            return f"the log has {self.answers} answers, and a fit needs at least {FEWEST_ANSWERS}"
        rarest, outcome = min((self.wrong, "wrong"), (self.right, "right"))
        if rarest < FEWEST_OF_EACH_OUTCOME:
            return f"the log has {rarest} {outcome} answers, and a fit needs at least {FEWEST_OF_EACH_OUTCOME}"
        if self.last - self.first < _DAY:
            return "the log covers less than one day, so it shows nothing of lasting memory"
        return None

    def caveats(self) -> tuple[str, ...]:
        """Say what a fit on this log cannot know."""
        if self.longest_gap < _DAY / 2:
            return ("No card in this log returns after 12 hours or more, so longer forecasts are extrapolation.",)
        return ()


@allocating_kernel
def _count(learners: Records, answers: Records) -> tuple[int, int, float, float, float]:
    right, wrong, first, last, longest_gap = 0, 0, np.inf, -np.inf, 0.0
    for span in learners:
        seen = np.full(span.cards, np.inf)
        for answer in answers[rows_of(span)]:
            right += answer.grade > 1
            wrong += answer.grade == 1
            first, last = min(first, answer.time), max(last, answer.time)
            longest_gap = max(longest_gap, answer.time - seen[answer.card])
            seen[answer.card] = answer.time
    return right, wrong, first, last, longest_gap
