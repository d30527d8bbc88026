"""Sums of a fixed size that stand in for any number of scored answers, and add up over shards and folds."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ebbtide.models.contract import Floats

GROUPS = 64
"""Clusters of answers, such as learners, are dealt into this many groups. Intervals come from how the groups differ."""

_FINE_BINS, _COARSE_BINS = 4096, 64
_SUREST = 1e-4  # log loss takes no prediction as nearer than this to 0 or 1, so that one answer cannot decide it


Name = TypeVar("Name")
Addable = TypeVar("Addable", bound=Any)


class Totals(dict[Name, Addable]):
    """Sums by name, any of which a shard may lack."""

    def __add__(self, other: "Totals[Name, Addable]") -> "Totals[Name, Addable]":
        return Totals(self | other | {name: self[name] + other[name] for name in self if name in other})


class Scored(NamedTuple):
    """Answers with each model's predictions of them."""

    correct: NDArray[np.bool_]
    group: NDArray[np.integer]
    p: Floats  # model, answer

    def take(self, rows: NDArray[np.integer]) -> "Scored":
        """Keep some of the answers."""
        return Scored(self.correct[rows], self.group[rows], self.p[:, rows])


@dataclass(frozen=True)
class Sums:
    """All that the figures need of some scored answers. Predictions are counted in bins, the same for every log.

    Attributes:
        fine: Counts by model, outcome and fine bin.
        counts: Counts by group, model, outcome and coarse bin.
        predicted: Sums of the predictions by group, model and coarse bin.
        loss: Sums of the log loss by group and model.
    """

    fine: NDArray[np.int64]
    counts: NDArray[np.int64]
    predicted: Floats
    loss: Floats

    @classmethod
    def of(cls, scored: Scored) -> Self:
        """Add up some answers."""
        fine, counts, predicted, loss = zip(*(_add_up(scored.correct, scored.group, p) for p in scored.p), strict=True)
        return cls(np.stack(fine), np.stack(counts, axis=1), np.stack(predicted, axis=1), np.stack(loss, axis=1))

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))


def _add_up(correct: NDArray[np.bool_], group: NDArray[np.integer], p: Floats) -> tuple[NDArray[np.number], ...]:
    fine = _fine_bin(p)
    coarse = fine // (_FINE_BINS // _COARSE_BINS)
    group = group.astype(np.intp)
    loss = -np.log(np.clip(np.where(correct, p, 1 - p), _SUREST, 1 - _SUREST))
    return (
        np.bincount(correct * _FINE_BINS + fine, minlength=2 * _FINE_BINS).reshape(2, -1),
        np.bincount((group * 2 + correct) * _COARSE_BINS + coarse, None, GROUPS * 2 * _COARSE_BINS).reshape(
            GROUPS, 2, -1
        ),
        np.bincount(group * _COARSE_BINS + coarse, p, GROUPS * _COARSE_BINS).reshape(GROUPS, -1),
        np.bincount(group, loss, GROUPS),
    )


def _fine_bin(p: Floats) -> NDArray[np.intp]:
    """Bin the log odds: narrowly where most predictions fall, yet still keeping the most extreme ones apart."""
    with np.errstate(divide="ignore", over="ignore"):
        place = 0.5 + np.arctan(np.log(p / (1 - p)) / 3) / np.pi
    return np.minimum((place * _FINE_BINS).astype(np.intp), _FINE_BINS - 1)
