"""Marking where a response differs from its answer."""

import unicodedata
from dataclasses import dataclass
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from ebbtide.study.grading.forms import comparable, lower

_LONGEST_ALIGNED = 5000  # aligning takes time in proportion to both lengths
_LEAST_ALIKE = 1 / 3  # letters that unrelated words share by chance would only be noise


@dataclass(frozen=True, slots=True)
class Segment:
    """A stretch of one text, and whether the other text lacks it."""

    text: str
    differs: bool = False


def marked(response: str, expected: str) -> tuple[tuple[Segment, ...], tuple[Segment, ...]]:
    """Mark where two texts differ; in case only if nothing else does."""
    given, wanted = _letters(response), _letters(expected)
    case_only = comparable(response) == comparable(expected)
    keys = (given, wanted) if case_only else (list(map(lower, given)), list(map(lower, wanted)))
    extra, missed = [True] * len(given), [True] * len(wanted)
    if len(given) <= _LONGEST_ALIGNED and (case_only or Levenshtein.normalized_similarity(*keys) >= _LEAST_ALIKE):
        for block in Levenshtein.editops(*keys).as_matching_blocks():
            extra[block.a : block.a + block.size] = missed[block.b : block.b + block.size] = [False] * block.size
    return _segments(given, extra), _segments(wanted, missed)


def _letters(text: str) -> list[str]:
    """Split into letters with their marks, since a mark cannot be highlighted alone."""
    if text.isascii():
        return list(text)
    text = unicodedata.normalize("NFC", text)
    starts = [at for at, character in enumerate(text) if not at or unicodedata.category(character)[0] != "M"]
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=False)]


def _segments(letters: list[str], marks: list[bool]) -> tuple[Segment, ...]:
    runs = groupby(zip(letters, marks, strict=True), key=lambda pair: pair[1])
    return tuple(Segment("".join(letter for letter, _ in run), differs) for differs, run in runs)
