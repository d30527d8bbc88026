"""A log as a fit sees it: blocks of whole learners, over which it can only add things up."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from typing import Protocol, TypeVar

from ebbtide.models.encoding import Histories
from ebbtide.threads import map_threads, thread_count

Sum = TypeVar("Sum")


class Shards(Protocol):
    """Blocks of learners that may lie in this process, on disk or on other machines."""

    def total(self, work: Callable[[Histories], Sum]) -> Sum:
        """Do `work` on every block and add the results with `+`. Both `work` and its results must pickle."""

    def sample(self, answers: int) -> "Shards":
        """Pick blocks from all over the log that hold at least about so many answers."""


@dataclass(frozen=True)
class LocalShards:
    """Blocks in this process's memory."""

    blocks: Sequence[Histories]

    def total(self, work: Callable[[Histories], Sum]) -> Sum:
        """Do `work` on threads, and add the results in a fixed order."""
        batch = 4 * thread_count()  # results can be large, so only a few wait to be added
        batches = (map_threads(work, self.blocks[first : first + batch]) for first in range(0, len(self.blocks), batch))
        return reduce(operator.add, chain.from_iterable(batches))

    def sample(self, answers: int) -> "LocalShards":
        """Pick evenly spaced blocks."""
        return LocalShards(self.blocks[:: sample_stride(sum(len(block.answers) for block in self.blocks), answers)])


def sample_stride(rows: int, wanted: int) -> int:
    """Return how far apart the blocks of a sample lie."""
    return max(rows // wanted, 1)
