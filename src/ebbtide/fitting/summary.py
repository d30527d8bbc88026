"""Report what an optimiser found."""

from collections.abc import Sequence

from ebbtide.fitting.newton import Solution
from ebbtide.models.model import Estimate, FitSummary


def summarise(best: Solution, estimates: Sequence[Estimate]) -> FitSummary:
    """Gather the estimates, and name those that did not move."""
    kept = [estimate.name for estimate, free in zip(estimates, best.free, strict=True) if not free]
    notices = (f"Left as they were, since the log says too little about them: {', '.join(kept)}.",) if kept else ()
    loss = best.score.loss
    return FitSummary(loss.answers, changed=True, notices=notices, loss=loss.mean, estimates=tuple(estimates))
