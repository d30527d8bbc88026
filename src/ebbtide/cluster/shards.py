"""Groups of learners on disk, offered to fitting and evaluation as something to add up over."""

import operator
import pickle
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ebbtide.cluster.exchange import Parcel, pack, unpack
from ebbtide.cluster.grouping import as_dataset, group_by_learner, open_group
from ebbtide.cluster.workers import Workers, report, start_workers
from ebbtide.errors import InputError
from ebbtide.fitting.shards import LocalShards, Sum, sample_stride
from ebbtide.log.dataset import Dataset
from ebbtide.log.schema import Log
from ebbtide.models.encoding import Histories, block_cuts, map_blocks
from ebbtide.progress import Progress


class _Shard(NamedTuple):
    blocks: Path  # pickled, in a folder that only this user can enter
    roster: Parcel  # for each learner, their number of answers and the position of their first row
    answers: int
    notices: tuple[str, ...]


class StoredShards:
    """Groups of whole learners, encoded once for all the passes to come. Only sums come back from the workers."""

    def __init__(
        self, dataset: Dataset, groups: Sequence[Sequence[Parcel]], workers: Workers, cuts: list[int] | None = None
    ) -> None:
        self._dataset, self._groups, self._workers = dataset, groups, workers
        store = partial(_store, dataset, cuts, workers.new_folder())
        self._shards = list(workers.map(store, groups, "Grouping by learner"))
        self._samples = {1: self}
        self.notices = [notice for shard in self._shards for notice in shard.notices]

    def total(self, work: Callable[[Histories], Sum]) -> Sum:
        """Add the shards' sums in a fixed order, so that the result does not depend on the workers."""
        return reduce(operator.add, self._workers.map(partial(_total, work), [shard.blocks for shard in self._shards]))

    def sample(self, answers: int) -> "StoredShards":
        """Rebuild the very blocks that would be picked in memory.

        The same learners in other blocks would not do: a network's descent magnifies the rounding of its sums.
        """
        stride = sample_stride(sum(shard.answers for shard in self._shards), answers)
        if stride not in self._samples:
            self._samples[stride] = self._every(stride)
        return self._samples[stride]

    def _every(self, stride: int) -> "StoredShards":
        roster, workers = unpack(shard.roster for shard in self._shards).sort("row"), self._workers
        sizes = np.diff(block_cuts(np.concatenate([[0], roster["answers"].to_numpy().cumsum()])))
        chosen = np.repeat(np.arange(len(sizes)) % stride == 0, sizes)
        extract = partial(_extract, roster["row"].to_numpy()[chosen], folder := workers.new_folder())
        parcels = [parcel for found in workers.map(extract, self._groups) for parcel in found]
        groups = list(workers.map(partial(_merge, folder), [parcels]))
        return StoredShards(self._dataset, groups, workers, [0, *sizes[::stride].cumsum().tolist()])


@contextmanager
def stored_shards(log: Log | Dataset, cluster: Any, progress: Progress) -> Iterator[StoredShards]:
    """Split a log by learner into files that last as long as the context."""
    with start_workers(cluster, progress) as workers:
        dataset = as_dataset(log, workers)
        if not (groups := group_by_learner(dataset, workers)):
            raise InputError(f"{dataset.name} holds no answers")
        shards = StoredShards(dataset, groups, workers)
        report(shards.notices)
        yield shards


def _store(dataset: Dataset, cuts: list[int] | None, folder: Path, parcels: Sequence[Parcel]) -> _Shard:
    log = open_group(dataset, parcels)
    rows = (
        log.original["row"] if log.positions is None else log.original["row"].filter(log.positions.is_first_distinct())
    )
    blocks, rosters = zip(*map_blocks(partial(_detach, rows.to_numpy()), log.answers, cuts), strict=True)
    with (path := folder / uuid.uuid4().hex).open("wb") as file:
        pickle.dump(blocks, file, protocol=5)
    return _Shard(path, pack([pl.concat(rosters)], folder)[0], log.answers.height, log.notices)


def _detach(rows: NDArray[np.int64], block: Histories) -> tuple[Histories, pl.DataFrame]:
    """Swap a block's table for one of just its cards' ids, a tenth of the size; return it with its roster."""
    spans = block.learners
    roster = {"answers": spans["answers"].copy(), "row": rows[np.minimum.reduceat(block.rows, spans["first_answer"])]}
    cards = np.repeat(spans["first_card"], spans["answers"]) + block.answers["card"]
    table, card_rows = block.card_ids("learner", "item", "cue"), np.arange(len(block.links), dtype=np.uint32)
    return replace(block, table=table, rows=cards.astype(np.uint32), card_rows=card_rows), pl.DataFrame(roster)


def _total(work: Callable[[Histories], Sum], blocks: Path) -> Sum:
    with blocks.open("rb") as file:
        return LocalShards(pickle.load(file)).total(work)


def _extract(first_rows: NDArray[np.int64], folder: Path, parcels: Sequence[Parcel]) -> list[Parcel]:
    """Copy out the rows of the learners who begin at these positions."""
    table = unpack(parcels)
    learners = table.filter(pl.col("row").is_in(pl.Series(first_rows).implode()))["learner"]
    return pack([table.filter(pl.col("learner").is_in(learners.implode()))], folder) if len(learners) else []


def _merge(folder: Path, parcels: Sequence[Parcel]) -> list[Parcel]:
    return pack([unpack(parcels).sort("row")], folder)
