"""Writing a deck as an Anki package, with its media and history."""

import hashlib
import json
import re
import sqlite3
import zipfile
from collections import defaultdict
from contextlib import closing
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl

from ebbtide.formats import reviews
from ebbtide.formats.anki import history, schema
from ebbtide.formats.anki.collection import OWN_PREFIX, SUSPENDED_QUEUE, NoteType, Template
from ebbtide.formats.markup import write_html
from ebbtide.log.schema import SCHEMA
from ebbtide.study.deck import Card, Deck, Side

_GENERATION_2 = b"\x08\x02"
_NEW_CARD, _REVIEW_CARD = 0, 2
_STARTING_EASE = 2500
_DAY = 86_400
_REVIEW_TYPES = {
    reviews.NEW: history.LEARNING,
    reviews.LEARNING: history.LEARNING,
    reviews.REVIEW: history.REVIEW,
    reviews.RELEARNING: history.RELEARNING,
}


class _Note(NamedTuple):
    cards: list[Card]
    templates: tuple[Template, ...]
    fields: dict[str, str]


class _Schedule(NamedTuple):
    """A card's columns from `type` to `lapses`."""

    type: int
    queue: int
    due: int
    interval: int = 0
    ease: int = 0
    reviews: int = 0
    lapses: int = 0


def write_package(deck: Deck, path: Path, now: datetime) -> None:
    """Write an `.apkg`. An optional card goes in only if it has been answered, since Anki would ask it."""
    with TemporaryDirectory(prefix="ebbtide-") as folder, zipfile.ZipFile(path, "w") as archive:
        database = Path(folder, "collection.anki21")
        with closing(sqlite3.connect(database)) as connection, connection:
            _fill(connection, deck, int(now.timestamp()))
        archive.writestr("meta", _GENERATION_2)
        archive.write(database, database.name, zipfile.ZIP_DEFLATED, compresslevel=1)
        archive.writestr("media", json.dumps(dict(enumerate(deck.media))))
        for member, name in enumerate(deck.media):
            archive.writestr(str(member), deck.media[name])


def _fill(connection: sqlite3.Connection, deck: Deck, now: int) -> None:
    log = reviews.as_reviews(SCHEMA.to_frame() if deck.answers is None else deck.answers)
    created = min(now, log["moment"][0] // 1000 if len(log) else now) // _DAY * _DAY
    schedules = _schedules(log, created)
    by_item = defaultdict(list)
    for card in deck.cards:
        if not card.optional or (card.item, card.cue) in schedules:
            by_item[card.item].append(card)
    notes = [_note(cards) for cards in by_item.values()]
    kinds = {note.templates: list(note.fields) for note in notes}
    kind_ids = {templates: _stable_id(repr(templates)) for templates in kinds}
    homes = {subdeck: _home(subdeck, deck.name) for subdeck in dict.fromkeys(card.deck for card in deck.cards)}
    deck_ids = {home: _stable_id(home) for home in homes.values()}
    note_types = {kind_ids[templates]: _note_type(templates, fields) for templates, fields in kinds.items()}
    schema.create(connection, note_types, {id_: home for home, id_ in deck_ids.items()}, created)

    # Anki reads an id as the moment of creation, and tells notes apart by guid: the deck's name keeps two lists'
    # entries for the same word from overwriting each other.
    first_id, guid_start = now * 1000 - len(deck.cards), f"{OWN_PREFIX}{_stable_id(deck.name):x}:"
    card_ids: dict[tuple[str, str], int] = {}
    for position, note in enumerate(notes):
        first, note_id = note.cards[0], first_id + position
        tags = "".join(f" {'_'.join(tag.split())}" for tag in first.tags) + " "
        connection.execute(
            "insert into notes values (?, ?, ?, ?, 0, ?, ?, ?, 0, 0, '')",
            (note_id, guid_start + first.item, kind_ids[note.templates], now, tags, _joined(note), first.question),
        )
        for ordinal, card in enumerate(note.cards):
            id_ = card_ids[card.item, card.cue] = first_id + len(card_ids)
            schedule = schedules.get((card.item, card.cue), _Schedule(_NEW_CARD, _NEW_CARD, due=position + 1))
            schedule = schedule._replace(queue=SUSPENDED_QUEUE) if card.suspended else schedule
            connection.execute(
                "insert into cards values (?, ?, ?, ?, ?, 0, ?, ?, ?, ?, ?, ?, ?, 0, 0, 0, 0, '')",
                (id_, note_id, deck_ids[homes[card.deck]], ordinal, now, *schedule),
            )
    _insert_reviews(connection, _revlog(log, card_ids))


def _note(cards: list[Card]) -> _Note:
    """Make a field of each distinct side, so that a card and its reverse are edited together."""
    names: dict[str, str] = {}

    def field(side: Side) -> str:
        name = ("Front", "Back")[len(names)] if len(names) < 2 else f"Field {len(names) + 1}"
        return names.setdefault(write_html(side).replace("\x1f", ""), name)

    templates = []
    for card in cards:
        question = field(Side(card.question, card.question_html, card.question_media))
        answer = field(Side(card.answer, card.answer_html, card.answer_media))
        typed = "{{type:" + field(Side(card.typed)) + "}}" if card.typed else ""
        front = "{{" + question + "}}" + typed
        templates.append(Template(card.cue, front, "{{FrontSide}}<hr id=answer>{{" + answer + "}}"))
    return _Note(cards, tuple(templates), {name: html for html, name in names.items()})


def _joined(note: _Note) -> str:
    return "\x1f".join(note.fields.values())


def _note_type(templates: tuple[Template, ...], fields: list[str]) -> NoteType:
    name = f"{OWN_PREFIX} {', '.join(template.name for template in templates)}"
    return NoteType(name, fields, dict(enumerate(templates)), cloze=False)


def _home(subdeck: str, name: str) -> str:
    """Put every card in or under one deck, which is then easy to find, or to delete."""
    return subdeck if re.match(f"{re.escape(name)}(::|$)", subdeck) else "::".join(filter(None, (name, subdeck)))


def _stable_id(name: str) -> int:
    """Number a note type or deck the same way each time, so that importing again updates it."""
    return 2**40 + int.from_bytes(hashlib.blake2b(name.encode(), digest_size=5).digest())


def _schedules(log: pl.DataFrame, created: int) -> dict[tuple[str, str], _Schedule]:
    """Make an answered card due after the longest gap it has survived since it was last missed, or after a day."""
    missed, row = ~pl.col("correct"), pl.col("row")
    since_miss = row > pl.when(missed).then(row).otherwise(0).max().over("card")
    log = log.with_row_index("row", 1).with_columns(survived=pl.when(since_miss).then("gap"))
    interval = (pl.col("survived").max().fill_null(0) // reviews.DAY_MILLISECONDS).clip(1)
    rows = log.group_by("card").agg(
        pl.col("item", "cue").first(),
        due=(pl.col("moment").max() // 1000 - created) // _DAY + interval,
        interval=interval,
        count=pl.len(),
        lapses=(missed & (pl.col("state") == reviews.REVIEW)).sum(),
    )
    return {
        (item, cue): _Schedule(_REVIEW_CARD, _REVIEW_CARD, due, days, _STARTING_EASE, count, lapses)
        for _, item, cue, due, days, count, lapses in rows.iter_rows()
    }


def _revlog(log: pl.DataFrame, card_ids: dict[tuple[str, str], int]) -> pl.DataFrame:
    ids = pl.DataFrame(
        [(*card, id_) for card, id_ in card_ids.items()], {"item": str, "cue": str, "cid": pl.Int64}, orient="row"
    )
    row, days = pl.int_range(pl.len()), pl.col("gap") // reviews.DAY_MILLISECONDS
    return log.join(ids, on=["item", "cue"], maintain_order="left").select(
        (pl.col("moment") - row).cum_max() + row,  # a review's id is its millisecond, so ties move up by one
        "cid",
        "grade",
        ivl=days.shift(-1).over("cid").fill_null(1),
        last_ivl=days.fill_null(0),
        spent=pl.col("duration_ms").fill_null(0).clip(0, reviews.DAY_MILLISECONDS).round().cast(pl.Int64),
        type=pl.col("state").replace_strict(_REVIEW_TYPES, return_dtype=pl.Int64),
    )


def _insert_reviews(connection: sqlite3.Connection, revlog: pl.DataFrame) -> None:
    """Bind a hundred rows to a statement, which takes half as long as one at a time."""
    numbers, marks = revlog.to_numpy(order="c"), f"(?, ?, 0, ?, ?, ?, {_STARTING_EASE}, ?, ?)"
    for start in range(0, len(numbers), 100):
        rows = numbers[start : start + 100]
        connection.execute(f"insert into revlog values {', '.join([marks] * len(rows))}", rows.ravel().tolist())
