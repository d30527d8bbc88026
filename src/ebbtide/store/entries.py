"""Cards as rows of the `cards` table."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import polars as pl
from sqlalchemy import ColumnElement, Connection, Table, and_, bindparam, delete, func, select, update

from ebbtide.store.bulk import insert_frame
from ebbtide.store.limits import check_columns
from ebbtide.store.schema import cards, decks
from ebbtide.study.deck import Card

_COLUMNS = ("item", "cue", "question", "answer", "suspended", "optional")
_DETAILS = {field.name: field.default for field in fields(Card) if field.name not in _COLUMNS}
_ROW = ("position", *_COLUMNS, "details", "source", "original")
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Entry(NamedTuple):
    """A card, and what it takes to find it in its file again.

    Attributes:
        position: Its place in its deck.
        source: What its file calls the item; None if it came from no file.
        original: Its question and answer in that file, if it has been edited since.
    """

    position: int
    card: Card
    source: str | None = None
    original: tuple[str, str] | None = None


class Place(NamedTuple):
    """One learner's deck."""

    learner: int
    deck: int

    def owns(self, table: Table) -> ColumnElement[bool]:
        """Pick this deck's rows of `decks`, `cards` or `media`."""
        return and_(table.c.learner == self.learner, table.c["id" if table is decks else "deck"] == self.deck)


def read_entries(connection: Connection, place: Place, item: str | None = None) -> list[Entry]:
    """Return a deck's cards in order, or those of one item."""
    query = select(*cards.c[_ROW]).where(place.owns(cards)).order_by(cards.c.position)
    return [_entry(*row) for row in connection.execute(query if item is None else query.where(cards.c.item == item))]


def next_position(connection: Connection, place: Place) -> int:
    """Return the position after a deck's last card."""
    return (connection.scalar(select(func.max(cards.c.position)).where(place.owns(cards))) or 0) + 1


def write_entries(
    connection: Connection, place: Place, *, old: Sequence[Entry] = (), new: Sequence[Entry] = ()
) -> None:
    """Take some cards out of a deck and put others in, keeping its size and digest true."""
    if not old and not new:
        return
    positions = [{"gone": entry.position} for entry in old]
    if old:
        connection.execute(delete(cards).where(place.owns(cards), cards.c.position == bindparam("gone")), positions)
    rows = pl.DataFrame([_row(entry) for entry in new], schema=_ROW, orient="row", infer_schema_length=None)
    check_columns(rows)
    insert_frame(connection, cards, rows.with_columns(learner=place.learner, deck=place.deck))

    size, digest = connection.execute(select(decks.c.size, decks.c.digest).where(place.owns(decks))).one()
    size += sum(not entry.card.optional for entry in new) - sum(not entry.card.optional for entry in old)
    digest = hashlib.sha256(f"{digest}{positions}{rows.write_csv(quote_style='non_numeric')}".encode()).hexdigest()
    connection.execute(update(decks).where(place.owns(decks)).values(size=size, digest=digest))


def _row(entry: Entry) -> tuple[Any, ...]:
    card = entry.card
    details = {name: value for name, usual in _DETAILS.items() if (value := getattr(card, name)) != usual}
    return (
        *(entry.position, card.item, card.cue, card.question, card.answer, card.suspended, card.optional),
        _encode(details) if details else None,
        entry.source,
        entry.original and _encode(entry.original),
    )


def _entry(
    position: int,
    item: str,
    cue: str,
    question: str,
    answer: str,
    suspended: bool,
    optional: bool,
    details: str | None,
    source: str | None,
    original: str | None,
) -> Entry:
    more: dict[str, Any] = json.loads(details) if details else {}
    more |= {name: tuple(value) for name, value in more.items() if isinstance(value, list)}
    card = Card(item, question, answer, cue, suspended=suspended, optional=optional, **more)
    return Entry(position, card, source, tuple(json.loads(original)) if original else None)
