"""The tables of an Anki collection, the same whichever schema it has."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ebbtide.formats import limits
from ebbtide.formats.anki.protobuf import Message
from ebbtide.formats.markup import plain

OWN_PREFIX = "ebbtide:"
"""Marks the note types and notes that ebbtide exported, which carry their own cues and items."""

SUSPENDED_QUEUE = -1

_FIRST_SCHEMA_WITH_TABLES = 15
_CLOZE_KIND = 1


class Template(NamedTuple):
    """How one card is made from a note."""

    name: str
    question: str
    answer: str


@dataclass(frozen=True)
class NoteType:
    """The fields that some notes have, and their templates by ordinal. A cloze type has one for all its cards."""

    name: str
    fields: list[str]
    templates: dict[int, Template]
    cloze: bool

    def cue(self, ordinal: int) -> str:
        """Label a card by its place, which outlasts a template's renaming and is known to text exports too."""
        if self.cloze:
            return f"cloze{ordinal + 1}"
        if self.name.startswith(OWN_PREFIX) and ordinal in self.templates:
            return self.templates[ordinal].name
        return {0: "forward", 1: "backward"}.get(ordinal, f"card{ordinal + 1}")


class CardRow(NamedTuple):
    """A card as the collection lists it, with the item and cue that ebbtide knows it by."""

    id: int
    note: int
    note_type: int
    ordinal: int
    item: str
    cue: str
    deck: str
    suspended: bool


def item_of(guid: str) -> str:
    """Name a note in a way that is the same in every export of it."""
    return guid.split(":", 2)[-1] if guid.startswith(OWN_PREFIX) else guid


def connect(path: Path) -> sqlite3.Connection:
    """Open a private copy of a collection."""
    connection = sqlite3.connect(path)
    connection.create_collation("unicase", lambda a, b: (a.lower() > b.lower()) - (a.lower() < b.lower()))
    return connection


class Collection:
    """Note types, decks and cards, read on first use."""

    def __init__(self, connection: sqlite3.Connection, name: str) -> None:
        self.name = name
        self._connection = connection
        # A view in a table's place could compute without end.
        tables = {name for (name,) in connection.execute("select name from sqlite_master where type = 'table'")}
        self._require(tables, "col", "notes", "cards", "revlog")
        self._has_tables = self._column("ver") >= _FIRST_SCHEMA_WITH_TABLES
        if self._has_tables:
            self._require(tables, "notetypes", "fields", "templates", "decks", "config")

    @staticmethod
    def _require(tables: set[str], *needed: str) -> None:
        if missing := [table for table in needed if table not in tables]:
            raise ValueError(f'it has no table "{missing[0]}"')

    @cached_property
    def first_scheduler(self) -> bool:
        """Whether Anki's first scheduler, which had three buttons for learning steps, is still in use."""
        if self._has_tables:
            row = self._connection.execute("select val from config where key = 'schedVer'").fetchone()
            return row is None or int(row[0]) == 1
        return bool(json.loads(self._column("conf") or "{}").get("schedVer", 1) == 1)

    @cached_property
    def note_types(self) -> dict[int, NoteType]:
        """The note types by id."""
        if self._has_tables:
            return self._tabled_note_types()
        return {
            int(id_): NoteType(
                model["name"],
                [field["name"] for field in model["flds"]],
                {at: Template(card["name"], card["qfmt"], card["afmt"]) for at, card in enumerate(model["tmpls"])},
                model.get("type") == _CLOZE_KIND,
            )
            for id_, model in json.loads(self._column("models")).items()
        }

    @cached_property
    def cards(self) -> list[CardRow]:
        """The cards whose notes exist, in the order those were written. A filtered deck's cards count as at home."""
        limits.CARDS.check(self._connection.execute("select count(*) from cards").fetchone()[0], self.name)
        decks, note_types = self._deck_names(), self.note_types
        rows = self._connection.execute(
            "select cards.id, nid, mid, ord, cast(guid as text), iif(odid, odid, did), queue"
            " from cards join notes on notes.id = nid order by nid, ord, cards.id"
        )
        cards, owners = [], dict[str, int]()
        for id_, note, kind, ordinal, guid, deck, queue in rows:
            if kind in note_types:
                item = item_of(guid)
                if not item or owners.setdefault(item, note) != note:  # as tools that write packages can leave it
                    item = f"{item} ({note})"
                cue, suspended = note_types[kind].cue(ordinal), queue == SUSPENDED_QUEUE
                cards.append(CardRow(id_, note, kind, ordinal, item, cue, decks.get(deck, "Default"), suspended))
        return cards

    def notes(self) -> dict[int, tuple[str, str]]:
        """Read each note's joined fields and its tags, by id."""
        longest = self._connection.execute("select max(length(flds)) from notes").fetchone()[0]
        limits.FIELD_CHARACTERS.check(longest or 0, self.name)
        rows = self._connection.execute("select id, cast(flds as blob), cast(tags as blob) from notes")
        # Old versions of Anki could cut a character in half.
        return {id_: (fields.decode(errors="replace"), tags.decode(errors="replace")) for id_, fields, tags in rows}

    def _column(self, name: str) -> Any:
        return self._connection.execute(f"select {name} from col").fetchone()[0]

    def _deck_names(self) -> dict[int, str]:
        if self._has_tables:
            names = self._connection.execute("select id, name from decks").fetchall()
        else:
            names = [(int(id_), deck["name"]) for id_, deck in json.loads(self._column("decks")).items()]
        return {id_: plain(name.replace("\x1f", "::")) for id_, name in names}

    def _tabled_note_types(self) -> dict[int, NoteType]:
        fields, templates = defaultdict[int, list[str]](list), defaultdict[int, dict[int, Template]](dict)
        for owner, name in self._connection.execute("select ntid, name from fields order by ntid, ord"):
            fields[owner].append(name)
        for owner, ordinal, name, config in self._connection.execute("select ntid, ord, name, config from templates"):
            templates[owner][ordinal] = Template(name, Message(config).text(1), Message(config).text(2))
        return {
            id_: NoteType(name, fields[id_], templates[id_], Message(config).number(1) == _CLOZE_KIND)
            for id_, name, config in self._connection.execute("select id, name, config from notetypes")
        }
