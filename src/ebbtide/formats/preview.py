"""A deck as it was read, for the user to check before anything is stored."""

from collections import Counter, defaultdict
from itertools import islice
from typing import Any

from ebbtide.study.deck import Card, Deck


def preview(deck: Deck, limit: int | None = None) -> dict[str, Any]:
    """Describe a deck in plain text and numbers, ready for JSON.

    `cards` has the first `limit` of the `total` cards that are asked by default, each with the prompts of its further
    cues. `optional` counts the other cards by cue.
    """
    asked = [card for card in deck.cards if not card.optional]
    further: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for card in deck.cards:
        if card.optional and card.cue != "backward":
            further[card.item][card.cue] = card.question
    return {
        "name": deck.name,
        "cards": [_described(card, further.get(card.item, {})) for card in islice(asked, limit)],
        "total": len(asked),
        "items": len({card.item for card in deck.cards}),
        "optional": dict(Counter(card.cue for card in deck.cards if card.optional)),
        "media": len(deck.media),
        "answers": 0 if deck.answers is None else deck.answers.height,
        "notices": list(deck.notices),
    }


def _described(card: Card, cues: dict[str, str]) -> dict[str, Any]:
    return {
        "question": card.question,
        "answer": card.answer,
        "expected": card.expected,
        "item": card.item,
        "cue": card.cue,
        "cues": cues,
        "deck": card.deck,
        "tags": list(card.tags),
        "suspended": card.suspended,
        "question_media": list(card.question_media),
        "answer_media": list(card.answer_media),
    }
