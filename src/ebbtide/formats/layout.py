"""Working out how a text separates its terms and its cards, and splitting it that way."""

import re
from collections import Counter
from typing import NamedTuple

from ebbtide.formats.columns import names_columns
from ebbtide.formats.notices import at_lines
from ebbtide.formats.options import DeckOptions, separator_from, separator_name
from ebbtide.log.grid import Grid, text_grid

_SAMPLE_CHARACTERS = 30_000
# How strongly a mark suggests a separator: with no space after it, as programs write it, and with one, as prose has it.
_PUNCTUATION = {",": (1.4, 0.6), ";": (1.4, 0.7), "|": (1.5, 1.5), ":": (0.8, 0.8), "=": (0.8, 0.8), "-": (0.52, 0.52)}
_DELIBERATE = 1.5
# What people make up as a separator: a spaced dash, a run of symbols, a marker such as <sep>, or a wide gap.
_MADE_UP = re.compile(
    r" [-–—=:~|/>→]+ |\|[^\w\s]*\||;{2,}|[-=:~#@$%^&*+<>/\\_§¦→]{2,}|[~@§¦→，；：]|<\w+>|\{\w+\}|\[[A-Z]+\]| {2,}"
)
_RULE = re.compile(r"\s*[-=_*]{3,}\s*")
_MOST_MADE_UP = 6
_TIE = 0.9
_MOSTLY = 0.75


class Layout(NamedTuple):
    """How a text is divided, and what else it might have been."""

    separator: str
    card_separator: str = "\n"
    notices: tuple[str, ...] = ()


def split_text(text: str, options: DeckOptions, file: str) -> tuple[Grid, str, list[str]]:
    """Split text into rows of cells. Also gives the separator used, and notices."""
    declared = re.match(r"sep=(.)\n", text)  # Excel's way of naming the separator
    if declared:
        text = text[declared.end() - 1 :]
    sample = text if len(text) <= _SAMPLE_CHARACTERS else text[:_SAMPLE_CHARACTERS].rpartition("\n")[0]
    sample = (sample or text[:_SAMPLE_CHARACTERS]).strip("\n")
    separator = separator_from(options.separator) if options.separator else declared and declared[1]
    named_table = file.lower().endswith((".csv", ".tsv"))
    layout = (
        _delimited(sample) if (named_table or options.table) and not separator and not options.card_separator else None
    )
    layout = layout or _find_layout(sample, separator, options)
    notices = list(layout.notices)
    table = options.table
    if len(layout.separator) > 1 or layout.card_separator != "\n":
        table = False
    elif table is None:
        table = _is_table(text, sample, layout.separator, named_table, notices)
    grid = table_grid(text, layout.separator, file) if table else _split_pairs(text, layout, notices)
    return grid, layout.separator, notices


def _delimited(sample: str) -> Layout | None:
    """Try CSV's usual delimiters, which in a table outrank whatever its cells contain."""
    rows = _unquoted_rows(sample)
    best = _best_separator(rows, ["\t", ",", ";", "|"])
    return best if sum(best.separator in row for row in rows) > max(1, len(rows) / 2) else None


def _find_layout(sample: str, separator: str | None, options: DeckOptions) -> Layout:
    made_up = [text for text, _ in Counter(_MADE_UP.findall(sample)).most_common(_MOST_MADE_UP)]
    if not separator and "\t" in sample.partition("\n")[0].strip():
        separator = "\t"
    candidates = [separator] if separator else ["\t", *made_up, *_PUNCTUATION]
    if options.card_separator:
        between = separator_from(options.card_separator)
        best = _best_separator([card for card in sample.split(between) if card.strip()], candidates)
        return best._replace(card_separator=between)
    rows = _unquoted_rows(sample)
    by_lines = _best_separator(rows, candidates)
    if options.table:
        return by_lines
    # A mark that only ever ends a line, as in code, is part of the definition.
    marks = [mark for mark in (";", *sorted(made_up, key=lambda mark: " " in mark), "|") if mark.strip()]
    marks = [mark for mark in marks if re.search(f"{re.escape(mark)}.|\n{re.escape(mark)}\n", sample)]
    scores = {
        (term, mark): _inline_evidence(sample, term, mark) for mark in marks for term in candidates if term not in mark
    }
    if max(scores.values(), default=0) >= sum(_evidence(row, by_lines.separator) for row in rows) > 0:
        return _with_card_separator(*max(scores, key=scores.__getitem__))
    return _paragraphs(sample, by_lines.separator, is_given=bool(separator)) or by_lines


def _paragraphs(sample: str, separator: str, *, is_given: bool) -> Layout | None:
    """Look for cards that blank lines keep apart, perhaps with the term on a line of its own."""
    blocks = [block.split("\n") for block in re.split(r"\n\s*\n", sample)]
    if len(blocks) < 2 or (separator == "\t" and "\t" in sample):
        return None
    opened = sum(separator in block[0] for block in blocks)
    if not is_given and opened < len(blocks) / 2 and all(1 < len(block) <= 3 for block in blocks[:-1]):
        return _with_card_separator("\n", "\n\n")
    single = sum(sum(separator in line for line in block) == 1 for block in blocks)
    return _with_card_separator(separator, "\n\n") if opened == len(blocks) > single > len(blocks) / 2 else None


def _with_card_separator(separator: str, between: str) -> Layout:
    notice = (
        f"Cards were split at {separator_name(between)} and terms at {separator_name(separator)}; "
        "pass --card-separator and --separator to read it another way."
    )
    return Layout(separator, between, (notice,))


def _inline_evidence(sample: str, separator: str, between: str) -> float:
    """Score the reading that cards do not end with their lines, as in `uno,one;dos,two;`."""
    pieces = [piece for piece in sample.split(between) if piece.strip() and not _runs_on(piece, separator, between)]
    cards = [[_evidence(line, separator) for line in piece.strip().split("\n")] for piece in pieces]
    whole = [first for first, *rest in cards if first > max(rest, default=0)]
    return sum(whole) if len(whole) >= max(2, _MOSTLY * len(pieces)) and cards[0][0] else 0


def _runs_on(piece: str, separator: str, between: str) -> bool:
    """Tell the rest of a definition, after a semicolon and a space, from a new card."""
    return between == ";" and piece.startswith(" ") and _evidence(piece, separator) < _PUNCTUATION[":"][0]


def _best_separator(rows: list[str], candidates: list[str]) -> Layout:
    if "\t" in candidates and rows and "\t" in rows[0].strip():
        return Layout("\t")
    scores = {separator: sum(_evidence(row, separator) for row in rows) for separator in candidates}
    for row in rows[:1]:
        for separator in candidates:
            scores[separator] *= 4 if names_columns(row.split(separator)) else 1
    best = max(scores, key=scores.__getitem__)
    rivals = [other for other in scores if other not in best and scores[other] > _TIE * scores[best]]
    if not rivals:
        return Layout(best)
    # Of two that fit equally well, the one that ends the term comes first.
    best, rival, *_ = sorted([best, *rivals], key=lambda text: sum(len(row.partition(text)[0]) for row in rows))
    notice = (
        f"Terms were split from definitions at {separator_name(best)}, though {separator_name(rival)} would also fit; "
        "pass --separator to choose."
    )
    return Layout(best, notices=(notice,))


def _evidence(row: str, separator: str) -> float:
    """Score how much one row suggests a separator: little, if it reads as ordinary punctuation there."""
    term, _, definition = row.strip(separator[0] + " ").partition(separator)
    if not (term.strip() and definition.strip()):
        return 0
    if separator not in _PUNCTUATION:
        return _DELIBERATE if separator.strip(" ") else _DELIBERATE / 3
    bare, spaced = _PUNCTUATION[separator]
    in_number = term[-1].isdigit() and definition[0].isdigit() and separator in ",:-"
    return spaced if definition[0] == " " or in_number else bare


def _unquoted_rows(sample: str) -> list[str]:
    """List the rows with their quoted cells blanked, whose punctuation and line breaks say nothing of the layout."""
    bare = re.sub(r'(?m)(?<![^\n\t,;|]) ?"(?:[^"\t]|"")*+"(?=[\t,;|]|$)', "x", sample)
    return [row for row in bare.split("\n") if row.strip()]


def _quotable(delimiter: str) -> re.Pattern[str]:
    """Match a cell that opens with a quotation mark; group 1 is its inside if it also closes with one."""
    edge = re.escape(delimiter)
    # Between tabs, a mark that closes only in a later row is a stray one: real cells do not hold rows.
    inside = r'(?:[^"\n]|""|\n(?![^"\n]*\t))' if delimiter == "\t" else r'(?:[^"]|"")'
    return re.compile(rf'(?m)(?<![^\n{edge}]) *+"(?:({inside}*+)" *(?={edge}|$)|[^\n{edge}]*)')


def _is_table(text: str, sample: str, separator: str, by_suffix: bool, notices: list[str]) -> bool:
    """Choose between CSV's rules and Quizlet's."""
    cells = [cell[1] for cell in _quotable(separator).finditer(text) if cell[1] is not None] if '"' in text else []
    lines = [line.strip(separator + " ") for line in sample.split("\n")]
    rows = [line.split(separator) for line in lines if separator in line]
    all_quoted = sum(len(cell) + 2 for cell in cells) > 0.8 * len(text)
    if all_quoted or any(mark in cell for cell in cells for mark in (separator, '""', "\n")):
        if not by_suffix:
            notices.append("Quotation marks around whole cells were read as in CSV; pass --no-table to keep them.")
        return True
    filled = [line for line in sample.split("\n") if separator in line]
    padded = len(filled) > 1 and all(separator in (line[0], line[-1]) for line in filled)
    if padded or any(len(row) > 2 and names_columns(row) for row in rows[:1]):
        return True
    wide = [row for row in rows if len(row) > 2]
    prose = [row for row in wide if row[1][:1] != " " and all(cell[:1] == " " for cell in row[2:])]
    if separator != "\t" and wide and len(prose) == len(wide):
        return False
    mostly_wide = len(wide) > max(1, len(rows) / 2)
    if mostly_wide and not by_suffix and separator != "\t":
        notices.append(f"Each row was split only at its first {separator_name(separator)}; pass --table for columns.")
    return by_suffix or (mostly_wide and separator == "\t")


def table_grid(text: str, delimiter: str, file: str) -> Grid:
    """Split by CSV's rules, except that a quotation mark which encloses no whole cell is text."""

    def enclosed(cell: re.Match[str]) -> str:
        return cell[0].strip(" ") if cell[1] is not None else '"' + cell[0].replace('"', '""') + '"'

    return text_grid(_quotable(delimiter).sub(enclosed, text) if '"' in text else text, delimiter, file)


def _split_pairs(text: str, layout: Layout, notices: list[str]) -> Grid:
    """Split by Quizlet's rules: at the first separator, and a piece without one continues the definition."""
    grid, line, continued = Grid([], []), 1, []
    between = layout.card_separator
    pieces = re.split(r"\n[ \t]*\n", text) if between == "\n\n" else text.split(between)
    definitions: list[list[str]] = []
    for piece in pieces:
        term, found, definition = piece.lstrip("\n").partition(layout.separator)
        if not (term.strip() or definition.replace(layout.separator, "").strip()) or (
            not found and _RULE.fullmatch(piece)
        ):
            pass
        elif (found and not _runs_on(piece, layout.separator, between)) or not grid.rows or not definitions[-1]:
            grid.rows.append([term])
            grid.lines.append(line)
            definitions.append([definition] if found else [])
        else:
            definitions[-1].append(piece.rstrip())
            continued.append(line)
        line += piece.count("\n") + between.count("\n")
    for row, parts in zip(grid.rows, definitions, strict=True):
        row.append(between.join(parts))
    if continued:
        notices.append(
            f"Text without a {separator_name(layout.separator)} was added to the definition before it: "
            f"{at_lines(continued)}. Pass --separator or --card-separator if that is wrong."
        )
    return grid
