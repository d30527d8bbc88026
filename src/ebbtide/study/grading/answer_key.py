"""Grading in the light of the rest of the deck."""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property

from ebbtide.study.deck import Card
from ebbtide.study.grading.differences import marked
from ebbtide.study.grading.forms import accepted, is_among, same, tidy
from ebbtide.study.grading.verdicts import Grading, grade, right


class AnswerKey:
    """Grades with a whole deck in mind: a prompt may have several right answers, and a near miss may be a mix-up."""

    def __init__(self, cards: Sequence[Card]) -> None:
        self._cards = cards

    def grade(self, card: Card, response: str) -> Grading:
        """Grade a response to one of the deck's cards."""
        own = grade(response, card.expected)
        if own.reason == "exact":
            return own
        typed, answers = tidy(response), self._answers(card)
        if typed and typed == tidy(card.answer):  # all of it, where a part would have done
            return right("exact", response, card.answer)
        if typed and any(typed == tidy(answer) for answer in answers):
            return own if own.verdict == "correct" else right("same_prompt", response, card.expected)
        others = self._by_answer.get(_outline(response), [])
        # Siblings and the other direction are let off here, or English "large" would be wrong for "big; large" in a
        # deck that also teaches the French word.
        alike = (o for o in others if o.item != card.item and o.optional == card.optional)
        if mixed_up := next((o for o in alike if tidy(o.expected) == typed), None):
            return _mix_up(response, card, mixed_up)
        if own.verdict == "correct":
            return own
        rivals = [grade(response, answer) for answer in answers[1:]]
        if any(rival.verdict == "correct" for rival in rivals):
            return right("same_prompt", response, card.expected)
        close = next((result for result in (own, *rivals) if result.verdict == "close"), None)
        if mixed_up := next((o for o in others if o is not card and same(typed, tidy(o.expected))), None):
            return _mix_up(response, card, mixed_up)
        return close or own

    def also_right(self, card: Card, text: str) -> bool:
        """Tell whether `text`, offered as a wrong option for this card, could fairly be chosen."""
        offered = accepted(tidy(text))
        return any(
            is_among(option, forms)
            for forms in (accepted(tidy(answer)) for answer in self._answers(card))
            for option in offered
        )

    def _answers(self, card: Card) -> list[str]:
        """List the card's answer, then those of the other cards with its prompt."""
        return list(dict.fromkeys([card.expected, *self._by_prompt.get(_prompt(card), ())]))

    @cached_property
    def _by_prompt(self) -> dict[Hashable, list[str]]:
        index = defaultdict(list)
        for card in self._cards:
            index[_prompt(card)].append(card.expected)
        return index

    @cached_property
    def _by_answer(self) -> dict[str, list[Card]]:
        index = defaultdict(list)
        for card in self._cards:
            if card.expected:
                index[_outline(card.expected)].append(card)
        return index


def _prompt(card: Card) -> Hashable:
    """Tell prompts apart. In a list of squares, 4 asked forward is not 4 asked backward."""
    return card.question.strip(), card.question_html, card.question_media, card.optional and card.cue


def _outline(text: str) -> str:
    """Do most of what `comparable` does, fast enough to index a large deck while a learner waits."""
    return unicodedata.normalize("NFC", "".join(text.lower().split()).rstrip(".!?"))


def _mix_up(response: str, card: Card, other: Card) -> Grading:
    return Grading("wrong", "other_card", *marked(response, card.expected), other_question=other.question)
