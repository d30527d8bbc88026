"""Recognise the items of a file that has been imported before, even though it has been edited since."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterator
from itertools import count
from typing import NamedTuple

from rapidfuzz.distance import OSA

_ALIKE = 0.6  # of one side, when the other is unchanged
_BOTH_ALIKE = 0.8
_SHARE_KEPT = 1 / 3
_ACCENTS = re.compile("[\u0300-\u036f]")
_MOST_PAIRS = 250_000  # with more leftovers than this to compare, the file is not an edit of the same one


class Fact(NamedTuple):
    """An item as a file has it: its id there, and the text of its first card."""

    source: str | None
    question: str
    answer: str


def match_items(incoming: dict[str, Fact], stored: dict[str, Fact]) -> dict[str, str]:
    """Pair the ids of incoming items with those of the stored items that they are, surest evidence first."""
    new, old, pairs = dict(incoming), dict(stored), {}

    def pair(source: str, item: str) -> None:
        pairs[source] = item
        del new[source], old[item]

    def pair_by(key: Callable[[Fact], Hashable]) -> None:
        news, olds = _grouped(new, key), _grouped(old, key)
        for shared, sources in news.items():
            for source, item in zip(sources, olds.get(shared, ()), strict=False):
                pair(source, item)

    pair_by(lambda fact: fact)
    pair_by(lambda fact: (fact.question, fact.answer))
    if not (new and old):
        return pairs
    # An id such as `bank (2)` only counts the rows with one term, and passes to another when they move.
    counted = _repeated("question", incoming, stored)
    pair_by(lambda fact: object() if fact.question in counted and _is_named_by_term(fact) else fact.source)
    old = {item: fact for item, fact in old.items() if fact.source is not None}
    if len(new) * len(old) <= _MOST_PAIRS:
        common, is_edit = _repeated("answer", incoming, stored), is_edition(incoming, stored, pairs)
        likeness = (
            (_likeness(fact, other, is_common=fact.answer in common), source, item)
            for source, fact in new.items()
            if is_edit or fact.answer not in common  # in another list of genders, `Mund` is no typo for `Hund`
            for item, other in old.items()
        )
        for _, source, item in sorted((found for found in likeness if found[0]), reverse=True):
            if source in new and item in old:
                pair(source, item)
    pair_by(lambda fact: fact.source)
    return pairs


def is_edition(incoming: dict[str, Fact], stored: dict[str, Fact], pairs: dict[str, str]) -> bool:
    """Tell a new edition of a deck from another deck of the same name, such as the same words in another language."""
    kept = sum(_roughly(incoming[source].answer, stored[item].answer) for source, item in pairs.items())
    return kept >= _SHARE_KEPT * min(len(incoming), len(stored))


def same_fact(one: Fact, other: Fact) -> bool:
    """Tell whether two items say the same thing, but for a typo."""
    alike = min(_alike(one.question, other.question), _alike(one.answer, other.answer)) >= _BOTH_ALIKE
    return alike and _digits(one) == _digits(other)


def folded(text: str) -> str:
    """Drop case and accents."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def numbered(name: str) -> Iterator[str]:
    """Yield `name`, `name (2)`, `name (3)` and so on."""
    yield name
    yield from (f"{name} ({number})" for number in count(2))


def unused_name(name: str, taken: Container[str]) -> str:
    """Return a name, with a number after it if it is taken."""
    return next(other for other in numbered(name) if other not in taken)


def _grouped(facts: dict[str, Fact], key: Callable[[Fact], Hashable]) -> dict[Hashable, list[str]]:
    groups = defaultdict(list)
    for name, fact in facts.items():
        groups[key(fact)].append(name)
    return groups


def _repeated(side: str, *editions: dict[str, Fact]) -> set[str]:
    """Find the questions, or the answers, that several items of one edition have."""
    counts = (Counter(getattr(fact, side) for fact in facts.values()) for facts in editions)
    return {text for tally in counts for text, times in tally.items() if times > 1}


def _is_named_by_term(fact: Fact) -> bool:
    return bool(fact.question) and (fact.source or "").startswith(fact.question)


def _likeness(one: Fact, other: Fact, *, is_common: bool) -> float:
    """Score two items as versions of each other; 0 if they are not. A common answer, such as `true`, says less."""
    if one.answer == other.answer:
        score = _alike(one.question, other.question)
        return 1 + score if score >= _ALIKE or (not is_common and _reworded(one.question, other.question)) else 0
    if one.question == other.question:
        return 1 + _alike(one.answer, other.answer) if one.question else 0
    return _alike(one.question, other.question) if same_fact(one, other) else 0


def _reworded(one: str, other: str) -> bool:
    """Tell whether a term has only gained or lost accents or words, as from `te` to `el té`."""
    few, many = sorted((set(re.findall(r"\w+", folded(text))) for text in (one, other)), key=len)
    return bool(few) and few <= many


def _roughly(one: str, other: str) -> bool:
    return one in other or other in one or _alike(one, other) >= _ALIKE


def _alike(one: str, other: str) -> float:
    """Return the share of two texts that is the same."""
    return OSA.normalized_similarity(one.casefold(), other.casefold())


def _digits(fact: Fact) -> list[str]:
    return list(filter(str.isdigit, fact.question + fact.answer))
