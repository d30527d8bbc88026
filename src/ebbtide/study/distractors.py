"""Wrong options that are worth considering: other cards' answers that look as if they could be right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from random import Random

from rapidfuzz.distance import JaroWinkler

from ebbtide.study.deck import Card
from ebbtide.study.grading import AnswerKey, comparable
from ebbtide.study.grading_forms import accepted, tidy

_CANDIDATES = 24
_LONGEST_TERM = 30


class Distractors:
    """Draws wrong options from a deck, at a cost that does not grow with it."""

    def __init__(self, cards: Sequence[Card], key: AnswerKey) -> None:
        self._cards = cards
        self._key = key

    def draw(self, card: Card, count: int, rng: Random, *, avoid: str = "") -> list[str]:
        """Return up to `count` answers, none of them right for this card and no two alike."""
        chosen: list[str] = []
        seen = {comparable(card.expected), comparable(avoid)}
        prompts = _meanings(card.question)
        for other in self._candidates(card, rng):
            look = comparable(other.expected)
            if look in seen or other.item == card.item:
                continue
            seen.add(look)
            # The answer to "large" would be a fair choice for "big; large".
            if prompts.isdisjoint(_meanings(other.question)) and not self._key.also_right(card, other.expected):
                chosen.append(other.expected)
                if len(chosen) == count:
                    break
        return chosen

    def _candidates(self, card: Card, rng: Random) -> Iterator[Card]:
        """Yield a sample of the cards asked the same way, the most plausible first."""
        shapes = self._pools.get(card.cue, {})
        own = _shape(card.expected)
        for shape in sorted(shapes, key=lambda shape: shape != own):
            pool = shapes[shape]
            sample = rng.sample(pool, min(len(pool), _CANDIDATES))
            # Chance has a say, or a learner would come to know a card by the company it keeps.
            yield from sorted(sample, key=lambda other: rng.random() - _likeness(card, other))

    @cached_property
    def _pools(self) -> dict[str, dict[str, list[Card]]]:
        """Group one card for each distinct answer by cue, then by shape."""
        pools: dict[str, dict[str, list[Card]]] = defaultdict(lambda: defaultdict(list))
        for (cue, answer), card in {(card.cue, card.expected): card for card in self._cards}.items():
            if answer:
                pools[cue][_shape(answer)].append(card)
        return pools


def _shape(answer: str) -> str:
    if answer.lstrip("-−+$€£~")[:1].isdigit():
        return "number"
    return "term" if len(answer) <= _LONGEST_TERM else "sentence"


def _likeness(card: Card, other: Card) -> float:
    """Score how hard it is to rule an answer out by its looks alone."""
    wanted, offered = card.expected, other.expected
    return (
        min(len(wanted), len(offered)) / max(len(wanted), len(offered))
        + JaroWinkler.similarity(wanted[:_LONGEST_TERM], offered[:_LONGEST_TERM])
        + (wanted[:3] == offered[:3] or wanted[-2:] == offered[-2:])  # "to ...", "la ...", "...ing"
        + 0.5 * (wanted[0].isupper() == offered[0].isupper())
        + 0.5 * ((" " in wanted) == (" " in offered))
        + (card.deck == other.deck)
    )


def _meanings(prompt: str) -> set[str]:
    return {comparable(form) for form in accepted(tidy(prompt))} - {""}
