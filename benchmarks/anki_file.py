"""Make a large package with Anki itself, and time Anki's import of it. Both need the `anki` package."""

import random
import sqlite3
import string
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from anki.collection import Collection, ExportAnkiPackageOptions, ImportAnkiPackageOptions, ImportAnkiPackageRequest

_START = 1_600_000_000_000
_THREE_YEARS = 3 * 365 * 86_400_000
_NOTE_TYPES = {"Basic": 1, "Basic (and reversed card)": 2, "Cloze": 2}


def write_collection(path: Path, cards: int = 100_000, reviews: int = 1_000_000, seed: int = 0) -> Path:
    """Export an `.apkg` of basic, reversed and cloze notes in 20 subdecks, a third of them with formatting."""
    rng = random.Random(seed)
    with TemporaryDirectory() as folder, closing(Collection(f"{folder}/collection.anki2")) as collection:
        decks = [collection.decks.id(f"Large::Part {number}") for number in range(1, 21)]
        kinds = {name: collection.models.id_for_name(name) for name in _NOTE_TYPES}
        words = ["".join(rng.choices(string.ascii_lowercase + "éñü", k=rng.randint(3, 10))) for _ in range(20_000)]
        note_rows, card_rows = [], []
        while len(card_rows) < cards:
            note, kind = _START + len(note_rows), rng.choice(list(kinds)) if cards - len(card_rows) > 1 else "Basic"
            fields, guid = _fields(kind, words, rng), "".join(rng.choices(string.ascii_letters, k=10))
            note_rows.append((note, guid, kinds[kind], f" {rng.choice(words[:50])} ", "\x1f".join(fields), fields[0]))
            for ordinal in range(_NOTE_TYPES[kind]):
                card_rows.append((_START + len(card_rows), note, decks[len(card_rows) * 20 // cards], ordinal))
        review_rows = [
            (_START + moment, _START + rng.randrange(cards), rng.choice((1, 2, 3, 3, 3, 4)), rng.randrange(900, 20_000))
            for moment in sorted(rng.sample(range(_THREE_YEARS), reviews))
        ]
        collection.close()
        _insert(collection.path, note_rows, card_rows, review_rows)
        collection.reopen()
        options = ExportAnkiPackageOptions(with_scheduling=True, with_media=True, legacy=False)
        collection.export_anki_package(out_path=str(path), options=options, limit=None)
    return path


def _insert(database: str, notes: list[tuple], cards: list[tuple], reviews: list[tuple]) -> None:
    """Fill the tables in one transaction; Anki's own `executemany` commits each row."""
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.executemany("insert into notes values (?, ?, ?, 0, 0, ?, ?, ?, 0, 0, '')", notes)
        connection.executemany(
            "insert into cards values (?, ?, ?, ?, 0, 0, 2, 2, 9, 9, 2500, 9, 0, 0, 0, 0, 0, '')", cards
        )
        connection.executemany("insert into revlog values (?, ?, 0, ?, 9, 4, 2500, ?, 1)", reviews)


def _fields(kind: str, words: list[str], rng: random.Random) -> tuple[str, str]:
    def text(least: int, most: int) -> str:
        return " ".join(rng.choices(words, k=rng.randint(least, most)))

    back = f"<b>{text(1, 3)}</b><br><div>{text(4, 12)}&nbsp;</div>" if rng.random() < 1 / 3 else text(1, 8)
    if kind == "Cloze":
        return f"{text(2, 6)} {{{{c1::{text(1, 2)}}}}} {text(2, 6)} {{{{c2::{text(1, 2)}::hint}}}}.", back
    return text(1, 6), back


def import_with_anki(path: Path) -> None:
    """Import a package, history included, into a new collection."""
    with TemporaryDirectory() as folder, closing(Collection(f"{folder}/collection.anki2")) as collection:
        options = ImportAnkiPackageOptions(with_scheduling=True)
        collection.import_anki_package(ImportAnkiPackageRequest(package_path=str(path), options=options))
