import sqlite3
import zipfile
from contextlib import closing

import pytest

from ebbtide.formats.decks import read_deck
from ebbtide.formats.writers import write_deck
from ebbtide.study.deck import Card, Deck


@pytest.fixture
def read(tmp_path):
    """Save text or bytes under a file name, and read it as a deck."""

    def read(content, file="deck.txt", **options):
        (tmp_path / file).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_deck(tmp_path / file, **options)

    return read


@pytest.fixture
def collection(tmp_path):
    """Make a bare collection whose only card has the id 1, and change it by SQL."""

    def collection(*statements):
        write_deck(Deck("Words", [Card("perro", "perro", "dog")]), tmp_path / "seed.apkg")
        with zipfile.ZipFile(tmp_path / "seed.apkg") as archive:
            path = tmp_path / "collection.anki2"
            path.write_bytes(archive.read("collection.anki21"))
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(";".join(["update cards set id = 1", *statements]))
        return path

    return collection


@pytest.fixture
def anki(tmp_path):
    """An empty collection of the real Anki, with helpers to add notes, and to export and import packages."""
    real = pytest.importorskip("anki.collection", reason="needs the anki package")

    class Anki(real.Collection):
        def add(self, note_type, *fields, deck="Default", tags=()):
            note = self.new_note(self.models.by_name(note_type))
            note.fields[: len(fields)], note.tags = fields, list(tags)
            self.add_note(note, self.decks.id(deck))
            return note

        def add_type(self, name, fields, *templates, cloze=False):
            model = self.models.new(name) | {"type": int(cloze)}
            for field in fields:
                self.models.add_field(model, self.models.new_field(field))
            for at, (question, answer) in enumerate(templates):
                self.models.add_template(model, self.models.new_template(f"T{at}") | {"qfmt": question, "afmt": answer})
            self.models.add(model)

        def export(self, legacy=False):
            options = real.ExportAnkiPackageOptions(with_scheduling=True, with_media=True, legacy=legacy)
            self.export_anki_package(out_path=str(tmp_path / "export.apkg"), options=options, limit=None)
            return tmp_path / "export.apkg"

        def take(self, path):
            options = real.ImportAnkiPackageOptions(with_scheduling=True)
            self.import_anki_package(real.ImportAnkiPackageRequest(package_path=str(path), options=options))

    (tmp_path / "anki").mkdir()
    with closing(Anki(str(tmp_path / "anki" / "collection.anki2"))) as collection:
        yield collection
