"""Sort rows into groups through files, keeping their order, without any task holding more than its own part."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from ebbtide.cluster.workers import Workers

FAN_OUT = 256
"""The most ways that a task splits its rows. More groups take further rounds, so that parcels never get tiny."""

_WIDENED: dict[Any, Any] = dict.fromkeys((pl.Int8, pl.Int16, pl.Int32), pl.Int64)


class Parcel(NamedTuple):
    """A table within a file."""

    path: str
    offset: int
    size: int
    rows: int


def pack(tables: Iterable[pl.DataFrame], folder: Path) -> list[Parcel]:
    """Write tables to one new file."""
    path, parcels = folder / uuid.uuid4().hex, []
    with path.open("wb", buffering=0) as file:
        for table in tables:
            offset = file.tell()
            table.write_ipc_stream(file)  # where `write_ipc` would spend ten times as long on starting a query
            parcels.append(Parcel(str(path), offset, file.tell() - offset, table.height))
    return parcels


def unpack(parcels: Iterable[Parcel]) -> pl.DataFrame:
    """Read parcels as one table, with whole numbers at full width again."""
    tables = []
    for parcel in parcels:
        with Path(parcel.path).open("rb") as file:
            file.seek(parcel.offset)
            tables.append(pl.read_ipc_stream(file.read(parcel.size)))
    return pl.concat(tables, how="diagonal_relaxed", rechunk=True).cast(_WIDENED)


@dataclass(frozen=True)
class Exchange:
    """One round of sorting by a column `group`. Tasks `send` tables, and what they return goes to `deliver`.

    Attributes:
        width: How many neighbouring groups still share a bin after this round.
    """

    folder: Path
    width: int

    @classmethod
    def among(cls, groups: int, workers: Workers) -> "Exchange":
        """Plan the first round for so many groups."""
        width = 1
        while width * FAN_OUT < groups:
            width *= FAN_OUT
        return cls(workers.new_folder(), width)

    def send(self, table: pl.DataFrame) -> dict[int, Parcel]:
        """Write a parcel for each bin that the table has rows for."""
        binned = table.with_columns(bin=pl.col("group") // self.width).drop(["group"] if self.width == 1 else [])
        parts = _compact(binned).partition_by("bin", as_dict=True, include_key=False)
        return {key[0]: parcel for key, parcel in zip(parts, pack(parts.values(), self.folder), strict=True)}

    def deliver(self, sent: Iterable[dict[int, Parcel]], workers: Workers) -> dict[int, list[Parcel]]:
        """Return the parcels of each group that has any, in the order of the groups."""
        bins = defaultdict(list)
        for parcels in sent:
            for number, parcel in parcels.items():
                bins[number].append(parcel)
        if self.width == 1:
            return dict(sorted(bins.items()))
        finer = replace(self, width=self.width // FAN_OUT)
        groups: dict[int, list[Parcel]] = {}
        for number in sorted(bins):
            batches = list(_batches(bins.pop(number), workers.task_rows))
            groups |= finer.deliver(workers.map(finer._forward, batches), workers)
        return groups

    def _forward(self, parcels: Sequence[Parcel]) -> dict[int, Parcel]:
        return self.send(unpack(parcels))


def _compact(table: pl.DataFrame) -> pl.DataFrame:
    """Leave out columns of nulls, and narrow whole numbers, which saves a third of the traffic."""
    columns = (column for column in table if column.is_empty() or column.null_count() < len(column))
    return pl.DataFrame([column.shrink_dtype() if column.dtype == pl.Int64 else column for column in columns])


def _batches(parcels: Sequence[Parcel], task_rows: int) -> Iterator[Sequence[Parcel]]:
    first, rows = 0, 0
    for end, parcel in enumerate(parcels, 1):
        rows += parcel.rows
        if rows >= task_rows or end == len(parcels):
            yield parcels[first:end]
            first, rows = end, 0
