"""Reading and writing decks, and grading: `python -m benchmarks.decks`. The peer is the `anki` package."""

import random
import string
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from anki.collection import Collection, ImportCsvRequest

import ebbtide
from benchmarks.anki_file import write_collection
from benchmarks.harness import race, report
from ebbtide.formats.writers import write_deck
from ebbtide.study.grading import AnswerKey

GRADED = 1000


def write_word_list(path: Path, cards: int) -> Path:
    rng = random.Random(cards)

    def words(most: int) -> str:
        letters = string.ascii_lowercase + "éñ"
        return " ".join("".join(rng.choices(letters, k=rng.randint(3, 9))) for _ in range(rng.randint(1, most)))

    path.write_text("".join(f"{words(2)}\t{words(6)}\n" for _ in range(cards)), encoding="utf-8")
    return path


def import_text_with_anki(path: Path) -> None:
    with TemporaryDirectory() as folder, closing(Collection(f"{folder}/collection.anki2")) as collection:
        collection.import_csv(ImportCsvRequest(path=str(path), metadata=collection.get_csv_metadata(str(path), None)))


def word_lists(folder: Path) -> None:
    for cards in 200, 5_000, 50_000:
        path = write_word_list(folder / "words.txt", cards)
        times = race(partial(ebbtide.read_deck, path), partial(import_text_with_anki, path), seconds=0.5)
        report(f"read_deck, {cards:,} lines of text", *times, "anki's import")


def packages(folder: Path) -> None:
    for cards in 1_000, 100_000:
        path = write_collection(folder / "deck.apkg", cards, 10 * cards)
        deck, history = race(partial(ebbtide.read_deck, path), partial(ebbtide.read_log, path), seconds=0.5, rounds=1)
        size = f"{cards:,} cards, {10 * cards:,} reviews"
        report(f"read_deck, {size}", deck)
        report(f"read_log, {size}", history)
        write = partial(write_deck, ebbtide.read_deck(path), folder / "out.apkg")
        report(f"write .apkg, {size}", *race(write, seconds=0.5, rounds=1))


def grading(folder: Path) -> None:
    cards = [
        card for card in ebbtide.read_deck(write_word_list(folder / "words.txt", 50_000)).cards if not card.optional
    ]
    report("index 50,000 cards for grading", *race(lambda: AnswerKey(cards).grade(cards[0], "?")))
    key, asked = AnswerKey(cards), cards[:GRADED]

    def grade_all(responses: list[str]) -> None:
        for card, response in zip(asked, responses, strict=True):
            key.grade(card, response)

    for kind, responses in {
        "a right answer": [card.answer for card in asked],
        "a near miss": [card.answer + card.answer[-1] for card in asked],
        "a wrong answer": [card.question for card in asked],
    }.items():
        report(f"grade {kind} among 50,000 cards", race(partial(grade_all, responses), seconds=0.5)[0] / GRADED)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for part in word_lists, grading, packages:
            part(Path(scratch))
