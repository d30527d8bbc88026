"""Groups of learners on disk, offered to fitting and evaluation as something to add up over."""

import operator
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ebbtide.cluster.exchange import Parcel, pack, unpack
from ebbtide.cluster.grouping import answers_in, as_dataset, group_by_learner, open_group
from ebbtide.cluster.workers import Workers, report, start_workers
from ebbtide.errors import InputError
from ebbtide.fitting.shards import LocalShards, Sum, sample_stride
from ebbtide.log.dataset import Dataset
from ebbtide.log.schema import Log
from ebbtide.models.encoding import Histories, block_cuts, encode
from ebbtide.progress import Progress


@dataclass(frozen=True)
class StoredShards:
    """Checked answers in parcels of whole learners. Only sums come back from the workers."""

    parcels: Sequence[Parcel]
    workers: Workers

    def total(self, work: Callable[[Histories], Sum]) -> Sum:
        """Add the parcels' sums in a fixed order, so that the result does not depend on the workers."""
        return reduce(operator.add, self.workers.map(partial(_total, work), self.parcels))

    def sample(self, answers: int) -> "StoredShards":
        """Pick the very learners that would be picked were the log in memory, so that both give the same results."""
        stride = sample_stride(sum(parcel.rows for parcel in self.parcels), answers)
        if stride == 1:
            return self
        roster = pl.concat(self.workers.map(_roster, self.parcels)).sort("first_row")
        cuts = block_cuts(np.concatenate([[0], roster["rows"].to_numpy().cumsum(dtype=np.int64)]))
        block = np.repeat(np.arange(len(cuts) - 1), np.diff(cuts))
        chosen, folder = roster["first_row"].to_numpy()[block % stride == 0], self.workers.new_folder()
        parts = [part for found in self.workers.map(partial(_extract, chosen, folder), self.parcels) for part in found]
        return replace(self, parcels=next(self.workers.map(partial(_join, folder), [parts])))


@contextmanager
def stored_shards(log: Log | Dataset, cluster: Any, progress: Progress) -> Iterator[StoredShards]:
    """Split a log by learner, once for all the passes to come."""
    with start_workers(cluster, progress) as workers:
        dataset = as_dataset(log, workers)
        groups = group_by_learner(dataset, workers)
        if not groups:
            raise InputError(f"{dataset.name} holds no answers")
        stored = list(workers.map(partial(_store, dataset, workers.new_folder()), groups, "Grouping by learner"))
        report(notice for _, notices in stored for notice in notices)
        shutil.rmtree(Path(groups[0][0].path).parent, ignore_errors=True)
        yield StoredShards([parcel for parcel, _ in stored], workers)


def _store(dataset: Dataset, folder: Path, parcels: Sequence[Parcel]) -> tuple[Parcel, tuple[str, ...]]:
    log = open_group(dataset, parcels)
    table = log.original if log.positions is None else log.original.filter(log.positions.is_first_distinct())
    return pack([table.drop("id", "response", strict=False)], folder)[0], log.notices


def _total(work: Callable[[Histories], Sum], parcel: Parcel) -> Sum:
    return LocalShards(encode(answers_in(unpack([parcel])))).total(work)


def _roster(parcel: Parcel) -> pl.DataFrame:
    """Count each learner's rows. The position of their first row stands for the learner."""
    return unpack([parcel]).group_by("learner").agg(first_row=pl.col("row").first(), rows=pl.len()).drop("learner")


def _extract(first_rows: NDArray[np.int64], folder: Path, parcel: Parcel) -> list[Parcel]:
    table = unpack([parcel])
    learners = table.filter(pl.col("row").is_in(pl.Series(first_rows).implode()))["learner"]
    return pack([table.filter(pl.col("learner").is_in(learners.implode()))], folder) if len(learners) else []


def _join(folder: Path, parcels: Sequence[Parcel]) -> list[Parcel]:
    return pack([unpack(parcels).sort("row")], folder)
