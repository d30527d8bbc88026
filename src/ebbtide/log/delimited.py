"""Find the table in a CSV file or a workbook: its header, and the rows below."""

import csv
from collections.abc import Mapping, Sequence
from itertools import islice, zip_longest

import polars as pl

from ebbtide.errors import InputError
from ebbtide.log.escaping import unescape
from ebbtide.log.grid import Grid, text_grid, without_separator_line
from ebbtide.log.headers import count_known
from ebbtide.log.source import Source
from ebbtide.log.tables import check_width, distinct
from ebbtide.log.workbook import workbook_grids

_DELIMITERS = "\t;,|"
_COMMENT = "^(#|```)"
HEADER_WITHIN = 100  # rows
_HEAD_SIZE = 65_536  # characters


def read_delimited(text: str, name: str, chosen: Mapping[str, str]) -> Source:
    """Read any text whose cells are set apart by commas, semicolons, tabs or bars."""
    if source := _read_regular(text, name, chosen):
        return source
    text, declared = without_separator_line(text.replace("\ufeff", ""))  # joined files each bring a byte-order mark
    delimiter = declared or find_header(text, chosen)[0]
    return _from_grid(text_grid(text, delimiter, name), name, chosen)


def _read_regular(text: str, name: str, chosen: Mapping[str, str]) -> Source | None:
    """Read at Polars' speed a file as programs write them, with the header first and sound quoting."""
    delimiter, headers = find_header(text[:_HEAD_SIZE].partition("\n")[0], chosen)
    if count_known(headers, chosen) < 2 or not _splits_alike(text, delimiter, headers):
        return None
    try:
        table = pl.read_csv(text.encode(), separator=delimiter, infer_schema=False, null_values="")
    except pl.exceptions.ComputeError:
        return None

    def locate(row: int) -> str:
        breaks_in_cells = sum(int(cells.str.count_matches("\n", literal=True).sum()) for cells in table.head(row))
        return f"line {row + 2 + breaks_in_cells}"

    cells = table.select(unescape(pl.all())) if "'" in text else table
    return _without_fillers(Source(cells, name, locate, typed_by_hand=True))


def read_workbook(data: bytes, name: str, chosen: Mapping[str, str]) -> Source:
    """Read the sheet that looks most like a log."""
    grids = workbook_grids(data, name) or [Grid([], [])]
    scores = [max((count_known(row, chosen) for row in grid.rows[:HEADER_WITHIN]), default=0) for grid in grids]
    best, *rivals = (grid for grid, score in zip(grids, scores, strict=True) if score == max(scores))
    if rivals and max(scores) > 1:
        raise InputError(
            f'{name}: the sheets "{best.sheet}" and "{rivals[0].sheet}" both hold a log; '
            "put all the answers on one sheet, or hide the sheets to leave out"
        )
    return _from_grid(best, f'{name} sheet "{best.sheet}"' if len(grids) > 1 else name, chosen)


def find_header(text: str, chosen: Mapping[str, str]) -> tuple[str, list[str]]:
    """Find the delimiter that makes a header of some line. Statistics on the rows could be misled by what they hold."""
    lines = text[:_HEAD_SIZE].splitlines()[:HEADER_WITHIN]
    splits = [(mark, next(csv.reader([row], delimiter=mark))) for row in lines for mark in _DELIMITERS if mark in row]
    return max(splits, key=lambda split: count_known(split[1], chosen), default=(",", []))


def _splits_alike(text: str, delimiter: str, headers: Sequence[str]) -> bool:
    """Tell whether Polars would find the same cells as `text_grid`."""
    return (
        len(set(headers)) == len(headers)
        and all(header and header.isprintable() and header == header.strip() for header in headers)
        and ("\r" not in text or text.count("\r") == text.count("\r\n"))
        and ('"' not in text or f'{delimiter} "' not in text)
        and "\ufeff" not in text
    )


def _without_fillers(source: Source) -> Source:
    """Leave out empty rows, comments, and the header where joined files repeat it."""
    table = source.table
    first = table.to_series()
    if (repeats := first == first.name).any():
        repeats = table.select(pl.all_horizontal(column.eq_missing(column.name) for column in table)).to_series()
        source.note(repeats, "a repeat of the header is skipped")
        source = source.keep(~repeats)
    if table.width > 1 and table.to_series(1).has_nulls():
        blank = pl.all_horizontal(pl.nth(range(1, table.width)).str.strip_chars().fill_null("") == "")
        lone = source.table.select(pl.when(blank).then(pl.first().str.strip_chars().fill_null(""))).to_series()
        source.note(lone.str.contains(_COMMENT), "a comment is skipped")
        source = source.keep(~lone.str.contains(f"{_COMMENT}|^$").fill_null(False))
    return source


def _from_grid(grid: Grid, name: str, chosen: Mapping[str, str]) -> Source:
    if not grid.rows:
        raise InputError(f"{name} is empty; a log needs a header, such as item,time,correct")
    scores = [count_known(row, chosen) for row in grid.rows[:HEADER_WITHIN]]
    top = scores.index(max(scores)) if max(scores) > 1 else 0
    headers, rows, lines = grid.rows[top], grid.rows[top + 1 :], grid.lines[top + 1 :]
    if max(scores) < 2:  # no log at all, as the search for its columns will say
        rows, lines = [], []
    unit = "row" if grid.sheet else "line"
    check_width(len(headers), name)
    for row, line in zip(rows, lines, strict=True):
        if "".join(row[len(headers) :]).strip():
            raise InputError(
                f"{name} {unit} {line}: there are {len(row)} cells under {len(headers)} headers; "
                "put quotation marks round any cell that holds the separator"
            )
    padded = islice(zip_longest(headers, *rows, fillvalue=""), len(headers))
    columns = [(header.strip(), cells) for header, *cells in padded]
    columns = [(header, cells) for header, cells in columns if header or "".join(cells).strip()]
    names = distinct(header or f"column_{number}" for number, (header, _) in enumerate(columns, 1))
    table = pl.DataFrame([pl.Series(name, cells, pl.String) for name, (_, cells) in zip(names, columns, strict=True)])
    cells = pl.all().replace("", None)
    table = table.select(cells if grid.sheet else unescape(cells))
    return _without_fillers(Source(table, name, lambda row: f"{unit} {lines[row]}", typed_by_hand=True))
