"""Rendering an Anki collection's cards."""

import re
from collections import Counter
from html import escape

from ebbtide.formats import limits
from ebbtide.formats.anki.collection import CardRow, Collection, NoteType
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
            card = _placeholder(row, why, "<br>".join(values[occluded:]), tags, budget)
        cards[row.item, row.cue] = card
    notices = [f"Cards that cannot be asked, and are suspended ({why}): {count:,}." for why, count in unusable.items()]
    return list(cards.values()), notices


def _placeholder(row: CardRow, why: str, content: str, tags: str, budget: limits.Budget) -> Card:
    """Keep a card that cannot be asked, so that its note and its history are not lost."""
    answer = read_html(_counted(content, budget))
    question = Side(" ".join([f"[{why}]", *answer.text.splitlines()[:1]]))
    return card_of(row.item, question, answer, row.cue, deck=row.deck, tags=tuple(plain(tags).split()), suspended=True)


def _counted(html: str, budget: limits.Budget) -> str:
    budget.spend(len(html))
    limits.TAGS.check(html.count("<"), budget.place)
    return html


class Renderer:
    """Makes the cards of one note type."""

    def __init__(self, note_type: NoteType, budget: limits.Budget) -> None:
        self._type, self._budget = note_type, budget
        self._faces = {
            ordinal: (Face(template.question, is_question=True), Face(template.answer, is_question=False))
            for ordinal, template in note_type.templates.items()
        }
        shown = {name for faces in self._faces.values() for face in faces for name in face.names}
        self._tells_of_card = not shown.isdisjoint(_ABOUT_THE_CARD)

    def card(self, row: CardRow, values: list[str], tags: str) -> Card | None:
        """Render a card from its note's fields, unless it asks nothing."""
        ordinal = 0 if self._type.cloze else row.ordinal
        if ordinal not in self._faces:
            return None
        fields = dict(zip(self._type.fields, values, strict=False))
        filling = Filling(self._about(row, ordinal, tags) | fields if self._tells_of_card else fields, row.ordinal + 1)
        front, back = self._faces[ordinal]
        question = read_html(without_hidden(self._html(front, filling)))
        if question.blank or (self._type.cloze and not filling.hidden()):
            return None
        if self._type.cloze:
            answer, typed = read_html(self._html(back, filling)), _joined(filling.hidden())
        else:
            answer, typed = _below_rule(self._html(back, filling)), read_html(filling.to_type).text
            answer = answer if answer.text else answer._replace(text=typed)
            typed = typed or _main_field([fields.get(name) for name in back.fields if name not in front.fields], answer)
        return card_of(
            row.item,
            question,
            answer,
            row.cue,
            typed=None if typed == answer.text else typed,
            deck=row.deck,
            tags=tuple(plain(tags).split()),
            suspended=row.suspended,
        )

    def _html(self, face: Face, filling: Filling) -> str:
        return _counted(face.fill(filling, self._budget.place), self._budget)

    def _about(self, row: CardRow, ordinal: int, tags: str) -> dict[str, str]:
        values = tags, self._type.name, row.deck, row.deck.rpartition("::")[2], self._type.templates[ordinal].name
        return dict(zip(_ABOUT_THE_CARD, map(escape, values), strict=True))


def _below_rule(back: str) -> Side:
    """Leave out the question, which templates repeat above `<hr id=answer>`."""
    answer = read_html(_ANSWER_RULE.split(back, maxsplit=1)[-1])
    return read_html(back) if answer.blank else answer


def _joined(deletions: list[str]) -> str:
    texts = [read_html(deletion).text for deletion in deletions]
    return ", ".join(texts[:1] if len(set(texts)) == 1 else texts)


def _main_field(new_fields: list[str | None], answer: Side) -> str:
    """Take the first field that the answer adds: nobody could type its examples and notes as well."""
    for field in filter(None, new_fields):
        if field == answer.text:
            break
        if (text := read_html(field).text) and text in answer.text:
            return text
    return answer.text
