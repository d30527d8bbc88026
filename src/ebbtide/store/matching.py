"""Recognise the items of a file that has been imported before, even though it has been edited since."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterator
from itertools import count
from typing import NamedTuple

from rapidfuzz.distance import OSA

_ALIKE = 0.6  # of one side, when the other is unchanged
_BOTH_ALIKE = 0.8
_SHARE_KEPT = 1 / 3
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
    pair_by(lambda fact: fact.source)
    old = {item: fact for item, fact in old.items() if fact.source is not None}
    if len(new) * len(old) <= _MOST_PAIRS:
        likeness = (
            (_likeness(fact, other), source, item) for source, fact in new.items() for item, other in old.items()
        )
        for _, source, item in sorted((found for found in likeness if found[0]), reverse=True):
            if source in new and item in old:
                pair(source, item)
    return pairs


def is_edition(incoming: dict[str, Fact], stored: dict[str, Fact], pairs: dict[str, str]) -> bool:
    """Tell a new edition of a deck from another deck of the same name, such as the same words in another language."""
    kept = sum(_roughly(incoming[source].answer, stored[item].answer) for source, item in pairs.items())
    return kept >= _SHARE_KEPT * min(len(incoming), len(stored))


def same_fact(one: Fact, other: Fact) -> bool:
    """Tell whether two items say the same thing, but for a typo."""
    alike = min(_alike(one.question, other.question), _alike(one.answer, other.answer)) >= _BOTH_ALIKE
    return alike and _digits(one) == _digits(other)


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


def _likeness(one: Fact, other: Fact) -> float:
    """Score two items as versions of each other; 0 if they are not."""
    if one.answer == other.answer:
        score = _alike(one.question, other.question)
        return 1 + score if score >= _ALIKE else 0
    if one.question == other.question:
        return 1 + _alike(one.answer, other.answer) if one.question else 0
    return _alike(one.question, other.question) if same_fact(one, other) else 0


def _roughly(one: str, other: str) -> bool:
    return one in other or other in one or _alike(one, other) >= _ALIKE


def _alike(one: str, other: str) -> float:
    """Return the share of two texts that is the same."""
    return OSA.normalized_similarity(one.casefold(), other.casefold())


def _digits(fact: Fact) -> list[str]:
    return list(filter(str.isdigit, fact.question + fact.answer))
