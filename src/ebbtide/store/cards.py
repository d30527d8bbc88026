"""Browsing and editing the cards of a deck."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from sqlalchemy import select

from ebbtide.errors import InputError
from ebbtide.formats import limits
from ebbtide.store.entries import Entry, next_position, read_entries, write_entries
from ebbtide.store.errors import NotFoundError
from ebbtide.store.journal import Journal
from ebbtide.store.matching import unused_name
from ebbtide.store.schema import cards
from ebbtide.study.deck import Card, Side, card_of


@dataclass(frozen=True)
class CardPage:
    """Some cards, each with its recall or None if it is new, and how many there are on all pages."""

    cards: list[tuple[Card, float | None]]
    total: int


class Cards:
    """Every learner's cards. Editing one never touches its history."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def page(
        self,
        learner: str,
        deck: int,
        at: datetime | None = None,
        *,
        search: str = "",
        order: Literal["deck", "weakest"] = "deck",
        offset: int = 0,
        limit: int = 50,
    ) -> CardPage:
        """List the cards that have every word of `search`. An optional card is listed if its cue is being studied."""
        with self._journal.reading(learner) as (connection, profile):
            contents, cues = profile.shelf.contents(connection, deck), profile.shelf.settings(connection).cues or ()
            ranked = profile.memory.rank(at)
        recall = {(item, cue): p for item, cue, p in ranked.select("item", "cue", "p").iter_rows()}
        found = map(contents.deck.cards.__getitem__, contents.search(search))
        listed = [card for card in found if not card.optional or card.cue in cues]
        if order == "weakest":
            listed.sort(key=lambda card: recall.get((card.item, card.cue), 2.0))  # new cards last
        shown = listed[offset : offset + limit]
        return CardPage([(card, recall.get((card.item, card.cue))) for card in shown], len(listed))

    def get(self, learner: str, deck: int, item: str, cue: str = "forward") -> Card:
        """Return a card."""
        with self._journal.reading(learner) as (connection, profile):
            return _find(profile.shelf.contents(connection, deck).deck.cards, item, cue)

    def create(
        self,
        learner: str,
        deck: int,
        question: str,
        answer: str,
        *,
        question_media: Sequence[str] = (),
        answer_media: Sequence[str] = (),
    ) -> Card:
        """Add a card and its optional reverse, unless the deck has just that card already, as after a retry."""
        front = _checked("question", Side(question.strip(), None, tuple(question_media)))
        back = _checked("answer", Side(answer.strip(), None, tuple(answer_media)))
        with self._journal.changing(learner) as (connection, profile):
            place = profile.shelf.place(connection, deck)
            for card in (before := profile.shelf.contents(connection, deck).deck.cards):
                if card.question == front.text and not card.optional and _sides(card) == (front, back):
                    return card
            name = front.text or front.media[0]
            alike = select(cards.c.item).where(
                cards.c.learner == place.learner, cards.c.item.contains(name[:200], autoescape=True)
            )
            item = unused_name(name, set(connection.scalars(alike)))
            pair = card_of(item, front, back), card_of(item, back, front, "backward", optional=True)
            positions = enumerate(pair, next_position(connection, place))
            write_entries(connection, place, new=[Entry(*numbered) for numbered in positions])
            profile.shelf.rewritten(connection, deck, [*before, *pair])
        return pair[0]

    def edit(
        self,
        learner: str,
        deck: int,
        item: str,
        cue: str = "forward",
        *,
        question: str | None = None,
        answer: str | None = None,
        question_media: Sequence[str] | None = None,
        answer_media: Sequence[str] | None = None,
    ) -> Card:
        """Change the parts that are given, here and wherever a sibling shows the same side. New text is plain."""

        def change(entries: list[Entry]) -> list[Entry]:
            front, back = _sides(_find([entry.card for entry in entries], item, cue))
            new_front = _checked("question", _edited(front, question, question_media))
            new_back = _edited(back, answer, answer_media)
            new_back = new_back if new_back == back else _checked("answer", new_back)
            return [
                _with_sides(entry, new_front, new_back)
                if entry.card.cue == cue
                else _with_sides(entry, *({front: new_front, back: new_back}.get(s, s) for s in _sides(entry.card)))
                for entry in entries
            ]

        return _find(self._rewrite(learner, deck, item, change), item, cue)

    def suspend(self, learner: str, deck: int, item: str, suspended: bool = True) -> None:
        """Stop an item's cards from being asked, or let them be asked again."""

        def change(entries: list[Entry]) -> list[Entry]:
            return [entry._replace(card=replace(entry.card, suspended=suspended)) for entry in entries]

        self._rewrite(learner, deck, item, change)

    def delete(self, learner: str, deck: int, item: str) -> None:
        """Take an item's cards out of a deck."""
        self._rewrite(learner, deck, item, lambda _: [])

    def _rewrite(self, learner: str, deck: int, item: str, change: Callable[[list[Entry]], list[Entry]]) -> list[Card]:
        with self._journal.changing(learner) as (connection, profile):
            place = profile.shelf.place(connection, deck)
            if not (old := read_entries(connection, place, item)):
                raise NotFoundError(f'deck {deck} has no item "{item}"')
            before, new = profile.shelf.contents(connection, deck).deck.cards, change(old)
            write_entries(connection, place, old=old, new=new)
            changed = {entry.card.cue: entry.card for entry in new}
            after = (changed.get(card.cue) if card.item == item else card for card in before)
            profile.shelf.rewritten(connection, deck, [card for card in after if card])
        return list(changed.values())


def _find(among: Sequence[Card], item: str, cue: str) -> Card:
    for card in among:
        if card.item == item and card.cue == cue:
            return card
    raise NotFoundError(f'the deck has no card with item "{item}" and cue "{cue}"')


def _sides(card: Card) -> tuple[Side, Side]:
    front = Side(card.question, card.question_html, card.question_media)
    return front, Side(card.answer, card.answer_html, card.answer_media)


def _edited(side: Side, text: str | None, media: Sequence[str] | None) -> Side:
    if text is not None and text.strip() != side.text:
        side = Side(text.strip(), None, side.media)
    return side if media is None else side._replace(media=tuple(media))


def _checked(name: str, side: Side) -> Side:
    if side.blank:
        raise InputError(f"the {name} is empty; give some text, a picture or a sound")
    limits.CELL_CHARACTERS.check(len(side.text), f"the {name}")
    return side


def _with_sides(entry: Entry, front: Side, back: Side) -> Entry:
    card = entry.card
    if (front, back) == _sides(card):
        return entry
    edited = card_of(card.item, front, back, card.cue, deck=card.deck, tags=card.tags, optional=card.optional)
    edited = replace(edited, suspended=card.suspended, typed=card.typed if back.text == card.answer else None)
    return Entry(entry.position, edited, entry.source, *entry.original)
