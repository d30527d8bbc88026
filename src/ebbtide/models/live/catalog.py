"""One learner's cards and decks: the numbers that kernels know them by, and room for their state."""

from collections.abc import Iterable
from itertools import starmap

import numpy as np
from numpy.typing import NDArray

from ebbtide.errors import InputError
from ebbtide.models.contract import Memory, Records
from ebbtide.models.encoding import MAX_CUES, join_ring, too_many_cues
from ebbtide.models.model import Model

Id = str | int


class Catalog:
    """Numbers cards and decks as they appear, for good.

    Attributes:
        cards: Each card's number, by item and cue.
        decks: Each deck's number; None, for no deck, is 0.
        memory: The state of all of them, with room to spare. It is replaced when it has to grow.
        most_cues: The most cards that any one item has.
    """

    def __init__(self, model: Model) -> None:
        self.cards: dict[tuple[str, str], int] = {}
        self.decks: dict[str | None, int] = {None: 0}
        self.memory = model.family.blank_memory(cards=8, decks=2)
        self.most_cues = 1
        self._model = model
        self._items: dict[str, tuple[int, int, int]] = {}  # the item's number, its newest card, how many it has

    def card(self, item: Id, cue: Id) -> int:
        """Return a card's number, giving it one if it is new."""
        key = str(item), str(cue)
        if (number := self.cards.get(key)) is not None:
            return number
        if item is None or cue is None or not all(key):
            raise InputError(f"item={item!r}, cue={cue!r} does not name a card; neither may be empty")
        return self._add(*key)

    def numbers(self, cards: Iterable[tuple[Id, Id]]) -> NDArray[np.int32]:
        """Return the number of each item and cue."""
        return np.fromiter(starmap(self.card, cards), np.int32)

    def deck(self, deck: Id | None) -> int:
        """Return a deck's number, giving it one if it is new."""
        if deck is None:
            return 0
        number = self.decks.setdefault(str(deck), len(self.decks))
        if number == len(self.memory.decks):
            self._grow(len(self.memory.cards), 2 * number)
        return number

    def _add(self, item: str, cue: str) -> int:
        card = len(self.cards)
        item_number, sibling, cues = self._items.get(item) or (len(self._items), -1, 0)
        if cues == MAX_CUES:
            raise too_many_cues(item)
        if card == len(self.memory.cards):
            self._grow(2 * card, len(self.memory.decks))
        join_ring(self.memory.links, card, item_number, sibling, self._model.difficulty.get(item, 0.0))
        self.cards[item, cue], self._items[item] = card, (item_number, card, cues + 1)
        if cues == self.most_cues:
            self.most_cues += 1
        return card

    def _grow(self, cards: int, decks: int) -> None:
        smaller, self.memory = self.memory, self._model.family.blank_memory(cards, decks)
        for old, new in zip(smaller, self.memory, strict=True):
            _bytes(new)[: old.nbytes] = _bytes(old)

    def save_state(self) -> tuple[bytes, ...]:
        """Copy what answers have changed."""
        sizes = Memory(1, len(self.decks), len(self._items), len(self.cards), len(self.cards), links=0)
        return tuple(_bytes(records[:size]).tobytes() for records, size in zip(self.memory, sizes, strict=True))[:-1]

    def restore_state(self, state: tuple[bytes, ...]) -> None:
        """Go back to a saved state, or to none. Cards added since then keep their numbers, and are unseen."""
        for records in self.memory[:-1]:
            _bytes(records)[:] = 0
        for records, saved in zip(self.memory, state, strict=False):
            _bytes(records)[: len(saved)] = np.frombuffer(saved, np.uint8)


def _bytes(records: Records) -> Records:
    return records.view(np.uint8)
