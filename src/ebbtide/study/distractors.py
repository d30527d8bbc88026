"""Wrong options that are worth considering: other cards' answers that look as if they could be right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from random import Random

from rapidfuzz.distance import JaroWinkler

from ebbtide.study.deck import Card
from ebbtide.study.grading import AnswerKey, comparable
from ebbtide.study.grading.forms import accepted, tidy

NONE_OF_THE_ABOVE = "None of the above"

_CANDIDATES = 32
_SHORTLISTED = 7
_LONGEST_TERM = 30


class Distractors:
    """Draws wrong options from a deck, at a cost that does not grow with it."""

    def __init__(self, cards: Sequence[Card], key: AnswerKey) -> None:
        self._cards = cards
        self._key = key
        self._shortlists: dict[tuple[str, str], dict[str, float]] = {}

    def draw(self, card: Card, count: int, rng: Random) -> list[str]:
        """Return up to `count` answers, none of them right for this card and no two alike."""
        if (shortlist := self._shortlists.get((card.item, card.cue))) is None:
            shortlist = self._shortlists[card.item, card.cue] = self._shortlist(card)
        # Chance has a say, or a learner would come to know a card by the company it keeps.
        return sorted(shortlist, key=lambda answer: rng.random() - shortlist[answer])[:count]

    def _shortlist(self, card: Card) -> dict[str, float]:
        """Find the few most plausible wrong answers, each with its likeness."""
        chosen: dict[str, float] = {}
        seen = {comparable(card.expected), comparable(NONE_OF_THE_ABOVE)}
        prompts = _meanings(card.question)
        for likeness, other in self._candidates(card):
            look = comparable(other.expected)
            if look in seen or other.item == card.item:
                continue
            seen.add(look)
            # The answer to "large" would be a fair choice for "big; large".
            if prompts.isdisjoint(_meanings(other.question)) and not self._key.also_right(card, other.expected):
                chosen[other.expected] = likeness
                if len(chosen) == _SHORTLISTED:
                    break
        return chosen

    def _candidates(self, card: Card) -> Iterator[tuple[float, Card]]:
        """Yield a sample of the cards asked the same way, the most plausible first."""
        shapes, own = self._pools.get(_direction(card), {}), _shape(card.expected)
        rng = Random(card.item)  # the card's own, so that it does not matter who asks first
        for shape in sorted(shapes, key=lambda shape: shape != own):
            sample = rng.sample(shapes[shape], min(len(shapes[shape]), _CANDIDATES))
            scored = [(_likeness(card, other) + 3 * (shape == own), other) for other in sample]
            yield from sorted(scored, key=lambda pair: -pair[0])

    @cached_property
    def _pools(self) -> dict[str, dict[str, list[Card]]]:
        """Group one card for each distinct answer by direction, then by shape."""
        pools: dict[str, dict[str, list[Card]]] = defaultdict(lambda: defaultdict(list))
        for (_, answer), card in {(card.cue, card.expected): card for card in self._cards}.items():
            if answer:
                pools[_direction(card)][_shape(answer)].append(card)
        return pools


def _direction(card: Card) -> str:
    return "cloze" if card.is_cloze else card.cue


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
        + _same_kind(wanted, offered)
        + _same_kind(card.question, other.question)
        + (card.deck == other.deck)
    )


def _same_kind(one: str, other: str) -> float:
    """Guess whether two texts are the same part of speech, from the likes of "to ...", "la ..." and "...ing"."""
    alike_ends = one[:3] == other[:3] or one[-2:] == other[-2:]
    return alike_ends + 0.5 * (one[:1].isupper() == other[:1].isupper()) + 0.5 * ((" " in one) == (" " in other))


def _meanings(prompt: str) -> set[str]:
    return {comparable(form) for form in accepted(tidy(prompt))} - {""}
