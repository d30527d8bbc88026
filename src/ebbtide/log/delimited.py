"""Find the table in a CSV file or a workbook: its header, and the rows below."""

import csv
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest

import polars as pl

from ebbtide.errors import InputError
from ebbtide.log.escaping import unescape
from ebbtide.log.grid import DELIMITERS, Grid, text_grid, workbook_grids
from ebbtide.log.headers import count_known
from ebbtide.log.source import Source
from ebbtide.log.tables import distinct

_HEADER_WITHIN = 100  # rows
_HEAD_SIZE = 65_536  # characters


def read_delimited(text: bytes, name: str, chosen: Mapping[str, str]) -> Source:
    """Read UTF-8 text whose cells are set apart by commas, semicolons, tabs or bars."""
    lines = text[:_HEAD_SIZE].decode(errors="ignore").splitlines()[:_HEADER_WITHIN]
    # The header settles the delimiter, where statistics on the rows could be misled by what they hold.
    splits = [
        (line, mark, next(csv.reader([lines[line]], delimiter=mark)))
        for line in range(len(lines))
        for mark in DELIMITERS
        if mark in lines[line]
    ]
    line, delimiter, headers = max(splits, key=lambda split: count_known(split[2], chosen), default=(0, None, []))
    if count_known(headers, chosen) < 2:
        delimiter = None
    elif line == 0 and delimiter and _is_regular(text, headers):
        with suppress(pl.exceptions.ComputeError):  # ragged rows and stray quotes are for the forgiving parser
            return _read_regular(text, name, delimiter)
    return _from_grid(text_grid(text.decode(), delimiter, name), name, chosen)


def read_workbook(data: bytes, name: str, chosen: Mapping[str, str]) -> Source:
    """Read the sheet that looks most like a log."""
    grids = workbook_grids(data, name) or [Grid([], [])]
    scores = [max((count_known(row, chosen) for row in grid.rows[:_HEADER_WITHIN]), default=0) for grid in grids]
    best, *rivals = (grid for grid, score in zip(grids, scores, strict=True) if score == max(scores))
    if rivals and max(scores) > 1:
        raise InputError(
            f'{name}: the sheets "{best.sheet}" and "{rivals[0].sheet}" both hold a log; '
            "put all the answers on one sheet, or hide the sheets to leave out"
        )
    return _from_grid(best, f'{name} sheet "{best.sheet}"' if len(grids) > 1 else name, chosen)


def _is_regular(text: bytes, headers: Sequence[str]) -> bool:
    """Tell whether Polars would split the text as the forgiving parser does."""
    return (
        len(set(headers)) == len(headers)
        and all(header and header == header.strip() for header in headers)
        and (b"\r" not in text or text.count(b"\r") == text.count(b"\r\n"))
    )


def _read_regular(text: bytes, name: str, delimiter: str) -> Source:
    table = pl.read_csv(text, separator=delimiter, infer_schema=False)

    def locate(row: int) -> str:
        breaks_in_cells = sum(int(cells.str.count_matches("\n", literal=True).sum()) for cells in table.head(row))
        return f"line {row + 2 + breaks_in_cells}"

    source = Source(table.select(unescape(pl.all())) if b"'" in text else table, name, locate, typed_by_hand=True)
    return _without_empty_rows(source)


def _without_empty_rows(source: Source) -> Source:
    if source.table.to_series(-1).has_nulls() or source.table.to_series(0).has_nulls():
        filled = pl.any_horizontal(pl.all().str.strip_chars().fill_null("") != "")
        return source.keep(source.table.select(filled).to_series())
    return source


def _from_grid(grid: Grid, name: str, chosen: Mapping[str, str]) -> Source:
    if not grid.rows:
        raise InputError(f"{name} is empty; a log needs a header, such as item,time,correct")
    scores = [count_known(row, chosen) for row in grid.rows[:_HEADER_WITHIN]]
    top = scores.index(max(scores)) if max(scores) > 1 else 0
    headers, rows, lines = grid.rows[top], grid.rows[top + 1 :], grid.lines[top + 1 :]
    unit = "row" if grid.sheet else "line"
    for row, line in zip(rows, lines, strict=True):
        if len(row) > len(headers) and "".join(row[len(headers) :]).strip():
            raise InputError(
                f"{name} {unit} {line}: there are {len(row)} cells under {len(headers)} headers; "
                "put quotation marks round any cell that holds the separator"
            )
    columns = [(header.strip(), cells) for header, *cells in zip_longest(headers, *rows, fillvalue="")]
    columns = [(header, cells) for header, cells in columns if header or "".join(cells).strip()]
    names = distinct(header or f"column_{number}" for number, (header, _) in enumerate(columns, 1))
    table = pl.DataFrame([pl.Series(name, cells, pl.String) for name, (_, cells) in zip(names, columns, strict=True)])
    cells = pl.all().replace("", None)
    table = table.select(cells if grid.sheet else unescape(cells))
    return Source(table, name, lambda row: f"{unit} {lines[row]}", typed_by_hand=True)
