"""Rendering an Anki collection's cards."""

import re
from collections import Counter
from functools import lru_cache
from html import escape

from ebbtide.formats import limits
from ebbtide.formats.anki.collection import CardRow, Collection, NoteType, Template
from ebbtide.formats.anki.templates import Face, Filling
from ebbtide.formats.markup import plain, read_html, without_hidden
from ebbtide.study.deck import Card, Side, card_of

_ANSWER_RULE = re.compile(r"""<hr id=["']?answer["']? ?/?>""", re.IGNORECASE)
_ABOUT_THE_CARD = ("Tags", "Type", "Deck", "Subdeck", "Card")


def render_cards(collection: Collection, rows: list[CardRow]) -> tuple[list[Card], list[str]]:
    """Render some of a collection's cards. Also gives notices about those that cannot be asked."""
    notes, budget = collection.notes(), limits.Budget(limits.SHOWN_CHARACTERS, collection.name)
    renderers = {id_: Renderer(note_type, budget) for id_, note_type in collection.note_types.items()}
    cards: dict[tuple[str, str], Card] = {}
    unusable = Counter[str]()
    for row in rows:
        fields, tags = notes[row.note]
        values, occluded = fields.split("\x1f"), "::image-occlusion:" in fields
        card = None if occluded else renderers[row.note_type].card(row, values, tags)
        if card is None:
            why = "image occlusion" if occluded else "blank question"
            unusable[why] += 1
            card = renderers[row.note_type].placeholder(row, why, values[occluded:], tags)
        cards[row.item, row.cue] = card
    notices = [f"Cards that cannot be asked, and are suspended ({why}): {count:,}." for why, count in unusable.items()]
    return list(cards.values()), notices


class Renderer:
    """Makes the cards of one note type."""

    def __init__(self, note_type: NoteType, budget: limits.Budget) -> None:
        self._type, self._budget = note_type, budget
        self._sides = {ordinal: _faces(template) for ordinal, template in note_type.templates.items()}
        shown = {name for front, back, _ in self._sides.values() for name in front.names | back.names}
        self._tells_of_card = not shown.isdisjoint(_ABOUT_THE_CARD)
        self._read = lru_cache(maxsize=8)(read_html)  # a note's cards come together, and share fields

    def card(self, row: CardRow, values: list[str], tags: str) -> Card | None:
        """Render a card from its note's fields, unless it asks nothing."""
        ordinal = 0 if self._type.cloze else row.ordinal
        if ordinal not in self._sides:
            return None
        front, back, new_fields = self._sides[ordinal]
        fields = dict(zip(self._type.fields, values, strict=False))
        filling = Filling(self._about(row, ordinal, tags) | fields if self._tells_of_card else fields, row.ordinal + 1)
        question = self._read(without_hidden(front.fill(filling, self._budget)))
        if question.blank or (self._type.cloze and not filling.hidden):
            return None
        html = back.fill(filling, self._budget)
        if self._type.cloze:
            answer, typed = self._read(html), _joined([self._read(deletion).text for deletion in filling.hidden])
        else:
            # Templates repeat the question above the rule.
            answer = self._read(_ANSWER_RULE.split(html, 1)[-1].strip())
            answer = self._read(html) if answer.blank else answer
            typed = filling.to_type and self._read(filling.to_type).text
            answer = answer if answer.text else answer._replace(text=typed)
            typed = typed or self._main_field(new_fields, fields, answer.text)
        typed_part = None if typed == answer.text else typed
        return card_of(
            row.item,
            question,
            answer,
            row.cue,
            typed=typed_part,
            deck=row.deck,
            tags=_tags(tags),
            suspended=row.suspended,
        )

    def placeholder(self, row: CardRow, why: str, values: list[str], tags: str) -> Card:
        """Keep a card that cannot be asked, so that its note and its history are not lost."""
        self._budget.spend(sum(map(len, values)))
        answer = self._read("<br>".join(values))
        question = Side(" ".join([f"[{why}]", *answer.text.splitlines()[:1]]))
        return card_of(row.item, question, answer, row.cue, deck=row.deck, tags=_tags(tags), suspended=True)

    def _main_field(self, names: list[str], fields: dict[str, str], answer: str) -> str:
        """Take the first field that the answer adds: nobody could type its examples and notes as well."""
        for name in names:
            if (text := self._read(fields.get(name, "")).text) and text in answer:
                return text
        return answer

    def _about(self, row: CardRow, ordinal: int, tags: str) -> dict[str, str]:
        values = (
            tags.strip(),
            self._type.name,
            row.deck,
            row.deck.rpartition("::")[2],
            self._type.templates[ordinal].name,
        )
        return dict(zip(_ABOUT_THE_CARD, map(escape, values), strict=True))


def _faces(template: Template) -> tuple[Face, Face, list[str]]:
    """Parse both sides, and list the fields that only the answer shows."""
    front, back = Face(template.question, is_question=True), Face(template.answer, is_question=False)
    return front, back, [name for name in back.fields if name not in (*front.fields, "FrontSide")]


def _joined(deletions: list[str]) -> str:
    return ", ".join(deletions[:1] if len(set(deletions)) == 1 else deletions)


@lru_cache(maxsize=4096)
def _tags(tags: str) -> tuple[str, ...]:
    return tuple(plain(tags).split())
