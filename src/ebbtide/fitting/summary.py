"""Report what an optimiser found."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ebbtide.fitting.newton import Problem, Solution
from ebbtide.models.contract import Floats
from ebbtide.models.model import Estimate, FitSummary


def summarise(problem: Problem, start: Floats, best: Solution, estimates: Sequence[Estimate]) -> FitSummary:
    """Gather the estimates, and name those that are no findings. `start` is where the first round began."""
    moved = best.values != start
    at_limit = np.isclose(best.values, problem.low) | np.isclose(best.values, problem.high)
    remarks = {
        "Stopped at the edge of their allowed range": moved & at_limit,
        "Moved, but not pinned down by the log": moved & ~at_limit & ~best.free,
        "Left as they were, since the log says too little about them": ~moved & ~best.free,
    }
    names, loss = [estimate.name for estimate in estimates], best.score.loss
    notices = tuple(f"{remark}: {', '.join(compress(names, rows))}." for remark, rows in remarks.items() if rows.any())
    return FitSummary(loss.answers, changed=True, notices=notices, loss=loss.mean, estimates=tuple(estimates))
