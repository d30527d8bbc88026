"""Splitting a deck's text into rows, by CSV's rules or by Quizlet's."""

import re
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import PurePath

from ebbtide.formats.columns import names_columns
from ebbtide.formats.layout import Layout, find_layout, runs_on, unquoted_rows
from ebbtide.formats.notices import at_lines
from ebbtide.formats.options import DeckOptions, separator_name
from ebbtide.log.grid import Grid, text_grid, without_separator_line

TABLE_SUFFIXES = (".csv", ".tsv")

_SAMPLE_CHARACTERS = 30_000
_RULE = re.compile(r"\s*[-=_*]{3,}\s*")
_MARKDOWN_RULE = re.compile(r"[ |:]*---[-|: ]*")
_LABEL = re.compile(r"^(?=(?:q|question|a|answer):(?: |$))(.)[a-z]*:", re.IGNORECASE | re.MULTILINE)


def split_text(text: str, options: DeckOptions, file: str) -> tuple[Grid, str, list[str]]:
    """Split text into rows of cells. Also gives the separator used, and notices."""
    text, declared = without_separator_line(text)
    options = replace(options, separator=options.separator or declared)
    if not (options.separator or options.card_separator) and (labelled := _split_labelled(text)):
        return labelled, "", ["Lines with Q: and A: were read as the two sides; pass --separator if that is wrong."]
    sample, suffix = _sample(text), PurePath(file).suffix.lower()
    layout = find_layout(sample, options, is_table=bool(options.table) or suffix in TABLE_SUFFIXES)
    notices, table = list(layout.notices), options.table
    if len(layout.separator) > 1 or layout.card_separator != "\n":
        table = False
    elif table is None:
        table = _is_quoted(text, sample, layout.separator, suffix, notices) or _has_columns(
            sample, layout.separator, suffix, notices
        )
    grid = _split_cells(text, layout.separator, file) if table else _split_pairs(text, layout, notices)
    if layout.separator == "|" and len(grid.rows) > 1 and _MARKDOWN_RULE.fullmatch("|".join(grid.rows[1])):
        del grid.rows[1], grid.lines[1]
    return grid, layout.separator, notices


def _split_labelled(text: str) -> Grid | None:
    """Read a text in which lines that open with `Q:` and `A:` take turns."""
    before, *parts = _LABEL.split(text)
    labels, sides = "".join(parts[::2]).upper(), parts[1::2]
    if not labels or before.strip() or labels != "QA" * (len(labels) // 2):
        return None
    rows = [list(pair) for pair in zip(sides[::2], sides[1::2], strict=True)]
    heights = ("".join(row).count("\n") for row in rows[:-1])
    return Grid(rows, list(accumulate(heights, initial=before.count("\n") + 1)))


def _sample(text: str) -> str:
    start = text[:_SAMPLE_CHARACTERS]
    return (start if start == text else start.rpartition("\n")[0] or start).strip("\n")


def _quotable(delimiter: str) -> re.Pattern[str]:
    """Match a cell that opens with a quotation mark; group 1 is its inside if it also closes with one."""
    edge = re.escape(delimiter)
    # Between tabs, a mark that closes only in a later row is a stray one: real cells do not hold rows.
    inside = r'(?:[^"\n]|""|\n(?![^"\n]*\t))' if delimiter == "\t" else r'(?:[^"]|"")'
    return re.compile(rf'(?m)(?<![^\n{edge}]) *+"(?:({inside}*+)" *(?={edge}|$)|[^\n{edge}]*)')


def _is_quoted(text: str, sample: str, separator: str, suffix: str, notices: list[str]) -> bool:
    """Tell whether quotation marks are there because CSV needs them, rather than as part of the cards."""
    cells = [cell[1] for cell in _quotable(separator).finditer(text) if cell[1] is not None] if '"' in text else []
    all_quoted = sum(len(cell) + 2 for cell in cells) > 0.8 * len(text)
    if not all_quoted and not any(mark in cell for cell in cells for mark in (separator, '""', "\n")):
        return False
    if suffix in TABLE_SUFFIXES:
        return True
    if _has_continuations(sample, separator):
        return False
    notices.append("Quotation marks around whole cells were read as in CSV; pass --no-table to keep them.")
    return True


def _has_continuations(sample: str, separator: str) -> bool:
    """Tell whether a line after the first card lacks the separator, which no spreadsheet would write."""
    has_separator = [separator in row for row in unquoted_rows(sample)]
    return any(first and not second for first, second in pairwise(has_separator))


def _has_columns(sample: str, separator: str, suffix: str, notices: list[str]) -> bool:
    """Tell whether a row's later separators start further columns, rather than belong to its definition."""
    lines = [line for line in sample.split("\n") if separator in line.strip(separator + " ")]
    rows = [line.strip(separator + " ").split(separator) for line in lines]
    padded = len(lines) > 1 and all(separator in (line[0], line[-1]) for line in lines)
    if padded or any(len(row) > 2 and names_columns(row) for row in rows[:1]):
        return True
    wide = [row for row in rows if len(row) > 2]
    mostly_wide = len(wide) > max(1, len(rows) / 2)
    if separator == "\t":
        return mostly_wide or (suffix in TABLE_SUFFIXES and not _has_continuations(sample, separator))
    if wide and all(row[1][:1] != " " and all(cell[:1] == " " for cell in row[2:]) for row in wide):
        return False  # as in `gehen,to go, to walk`
    if mostly_wide and suffix not in TABLE_SUFFIXES:
        notices.append(f"Each row was split only at its first {separator_name(separator)}; pass --table for columns.")
    return suffix in TABLE_SUFFIXES


def _split_cells(text: str, delimiter: str, file: str) -> Grid:
    """Split by CSV's rules, except that a quotation mark which encloses no whole cell is text."""

    def enclosed(cell: re.Match[str]) -> str:
        return cell[0].strip(" ") if cell[1] is not None else '"' + cell[0].replace('"', '""') + '"'

    return text_grid(_quotable(delimiter).sub(enclosed, text) if '"' in text else text, delimiter, file)


def _split_pairs(text: str, layout: Layout, notices: list[str]) -> Grid:
    """Split by Quizlet's rules: at the first separator, and a piece without one continues the definition."""
    separator, between = layout.separator, layout.card_separator
    grid, line, continued = Grid([], []), 1, []
    passed: list[str] = []  # blank lines and rules, which belong to a definition only if it goes on below them
    for piece in re.split(r"\n[ \t]*\n", text) if between == "\n\n" else text.split(between):
        start, line = line, line + piece.count("\n") + between.count("\n")
        if not piece.replace(separator, "").strip() or _RULE.fullmatch(piece):
            passed.append(piece.replace(separator, "").strip())
            continue
        parts = piece.lstrip("\n").split(separator, 1)
        if (len(parts) == 1 or runs_on(piece, separator, between)) and grid.rows and len(grid.rows[-1]) > 1:
            grid.rows[-1] += [*passed, piece.rstrip()]
            continued.append(start)
        else:
            grid.rows.append(parts)
            grid.lines.append(start)
        passed.clear()
    for row in grid.rows:
        if len(row) > 2:
            row[1:] = [between.join(row[1:])]
    if continued:
        notices.append(
            f"Text without a {separator_name(separator)} was added to the definition before it: "
            f"{at_lines(continued)}. Pass --separator or --card-separator if that is wrong."
        )
    if separator == ",":
        notices += _doubtful_commas(grid)
    return grid


def _doubtful_commas(grid: Grid) -> list[str]:
    """Point out rows split at a comma that looks like prose, among rows split at commas that do not."""
    spaced = [line for line, row in zip(grid.lines, grid.rows, strict=True) if row[1:] and row[1].startswith(" ")]
    if not 0 < len(spaced) <= len(grid.rows) / 2:
        return []
    return [
        f"Read as cards, but perhaps the rest of a definition: {at_lines(spaced)}. "
        "To be sure, export with a tab between term and definition, or pass --card-separator."
    ]
