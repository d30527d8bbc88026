"""Working out how a text separates its terms and its cards."""

import re
from collections import Counter
from typing import NamedTuple

from ebbtide.formats.columns import names_columns
from ebbtide.formats.options import DeckOptions, separator_from, separator_name

# How strongly a mark suggests a separator: with no space after it, as programs write it, and with one, as prose has it.
_PUNCTUATION = {",": (1.4, 0.6), ";": (1.4, 0.7), "|": (1.5, 1.5), ":": (0.8, 0.8), "=": (0.8, 0.8), "-": (0.52, 0.52)}
_BETWEEN_NUMBERS = (",", ":", "-", " - ", " – ", " / ")  # as in `9 - 3 = 6` and `1914 – 1918: the war`
_FAIR, _DELIBERATE = 0.8, 1.5
# What people make up as a separator: a spaced dash, a run of symbols, a marker such as <sep>, or a wide gap.
_MADE_UP = re.compile(
    r" [-–—=:~|/>→]+ |\|[^\w\s]*\||;{2,}|[-=:~#@$%^&*+<>/\\_§¦→]{2,}|[~@§¦→，；：]|<\w+>|\{\w+\}|\[[A-Z]+\]"
    r"| {2,}|\u3000"
)
_MOST_MADE_UP = 6
_WITH_HEADER = 4
_TIE = 0.9
_SAMPLE_CHARACTERS = 30_000

MOSTLY = 0.75


class Layout(NamedTuple):
    """How a text is divided, and what else it might have been."""

    separator: str
    card_separator: str = "\n"
    notices: tuple[str, ...] = ()


def sample_of(text: str) -> str:
    """Take as many whole lines from the start of a text as it takes to see its layout."""
    start = text[:_SAMPLE_CHARACTERS]
    return (start if start == text else start.rpartition("\n")[0] or start).strip("\n")


def find_layout(sample: str, options: DeckOptions, *, is_table: bool) -> Layout:
    """Work out from the start of a text whichever separators the options leave open."""
    separator = options.separator and separator_from(options.separator)
    if is_table and not separator and not options.card_separator and (delimited := _delimited(sample)):
        return delimited
    made_up = [text for text, _ in Counter(_MADE_UP.findall(sample)).most_common(_MOST_MADE_UP)]
    if not separator and "\t" in sample.partition("\n")[0].strip():
        separator = "\t"
    candidates = [separator] if separator else ["\t", *made_up, *_PUNCTUATION]
    if options.card_separator:
        between = separator_from(options.card_separator)
        best = _best_separator([card for card in sample.split(between) if card.strip()], candidates)
        return best._replace(card_separator=between)
    rows = unquoted_rows(sample)
    by_lines = _best_separator(rows, candidates)
    if options.table:
        return by_lines
    to_beat = sum(_evidence(row, by_lines.separator) for row in rows)
    return (
        _inline(sample, candidates, made_up, to_beat)
        or _paragraphs(sample, by_lines.separator, is_given=bool(separator))
        or by_lines
    )


def _delimited(sample: str) -> Layout | None:
    """Try CSV's usual delimiters, which in a table outrank whatever its cells contain."""
    rows = unquoted_rows(sample)
    best = _best_separator(rows, ["\t", ",", ";", "|"])
    return best if sum(best.separator in row for row in rows) > max(1, len(rows) / 2) else None


def _inline(sample: str, separators: list[str], made_up: list[str], to_beat: float) -> Layout | None:
    """Look for cards that do not end with their lines, as in `uno,one;dos,two;`."""
    marks = [mark for mark in (";", *sorted(made_up, key=lambda mark: " " in mark), "|") if mark.strip()]
    # A mark that only ever opens or ends a line, as in code, is part of a card.
    marks = [mark for mark in marks if re.search(f".{re.escape(mark)}.|\n{re.escape(mark)}\n", sample)]
    pairs = [(separator, mark) for mark in marks for separator in separators if separator not in mark]
    scores = {pair: _inline_evidence(sample, *pair) for pair in pairs}
    if max(scores.values(), default=0) >= to_beat > 0:
        return _with_card_separator(*max(scores, key=scores.__getitem__))
    return None


def _paragraphs(sample: str, separator: str, *, is_given: bool) -> Layout | None:
    """Look for cards that blank lines keep apart, perhaps with the term on a line of its own."""
    blocks = [block.split("\n") for block in re.split(r"\n\s*\n", sample)]
    if len(blocks) < 2 or (separator == "\t" and "\t" in sample):
        return None
    opened = sum(separator in block[0] for block in blocks)
    if (
        not is_given
        and opened < len(blocks) / 2
        and all(1 < len(block) <= 3 for block in blocks[:-1])
        and not all(_evidence(line, separator) >= _DELIBERATE for block in blocks for line in block[1:])  # chapters
    ):
        return _with_card_separator("\n", "\n\n")
    single = sum(sum(separator in line for line in block) == 1 for block in blocks)
    return _with_card_separator(separator, "\n\n") if opened == len(blocks) > single > len(blocks) / 2 else None


def _with_card_separator(separator: str, between: str) -> Layout:
    notice = (
        f"Cards were split at {separator_name(between)} and terms at {separator_name(separator)}; "
        "pass `card_separator` and `separator` to read it another way."
    )
    return Layout(separator, between, (notice,))


def _inline_evidence(sample: str, separator: str, between: str) -> float:
    pieces = [piece for piece in sample.split(between) if piece.strip() and not runs_on(piece, separator, between)]
    cards = [[_evidence(line, separator) for line in piece.strip().split("\n")] for piece in pieces]
    whole = [first for first, *rest in cards if first > max(rest, default=0)]
    return sum(whole) if len(whole) >= max(2, MOSTLY * len(pieces)) and cards[0][0] else 0


def runs_on(piece: str, separator: str, between: str) -> bool:
    """Tell the rest of a definition, after a semicolon and a space, from a new card."""
    return between == ";" and piece.startswith(" ") and _evidence(piece, separator) < _FAIR


def _best_separator(rows: list[str], candidates: list[str]) -> Layout:
    if "\t" in candidates and rows and "\t" in rows[0].strip():
        return Layout("\t")
    scores = {separator: sum(_evidence(row, separator) for row in rows) for separator in candidates}
    for separator in candidates:
        if rows and names_columns(rows[0].split(separator)):
            scores[separator] *= _WITH_HEADER
    best = max(scores, key=scores.__getitem__)
    rivals = [other for other in scores if other not in best and scores[other] > _TIE * scores[best]]
    if not rivals:
        return Layout(best)
    # Of two that fit equally well, the one that ends the term comes first.
    best, rival, *_ = sorted([best, *rivals], key=lambda text: sum(len(row.partition(text)[0]) for row in rows))
    notice = (
        f"Terms were split from definitions at {separator_name(best)}, though {separator_name(rival)} would also fit; "
        "pass `separator` to choose."
    )
    return Layout(best, notices=(notice,))


def _evidence(row: str, separator: str) -> float:
    """Score how much one row suggests a separator: little, if it reads as ordinary punctuation there."""
    term, _, definition = row.strip(separator[0] + " ").partition(separator)
    if not (term.strip() and definition.strip()):
        return 0
    in_number = term[-1].isdigit() and definition[0].isdigit() and separator in _BETWEEN_NUMBERS
    if separator not in _PUNCTUATION:
        return _DELIBERATE if separator.strip(" \u3000") and not in_number else _DELIBERATE / 3
    bare, spaced = _PUNCTUATION[separator]
    return spaced if definition[0] == " " or in_number else bare


def unquoted_rows(sample: str) -> list[str]:
    """List the rows with their quoted cells blanked, whose punctuation and line breaks say nothing of the layout."""
    bare = re.sub(r'(?m)(?<![^\n\t,;|]) ?"(?:[^"\t]|"")*+"(?=[\t,;|]|$)', "x", sample)
    return [row for row in bare.split("\n") if row.strip()]
