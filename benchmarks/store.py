"""Time the store: opening a long history, answering, browsing and backing up.

Name parts to run only those, as in `python -m benchmarks.store answering`.
"""

import itertools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import text

from benchmarks.harness import race, report
from benchmarks.workloads import simulated_log
from ebbtide.formats.decks import read_deck_text
from ebbtide.store.backup import restore_backup, write_backup
from ebbtide.store.store import Store
from ebbtide.study.deck import Deck
from tests.databases import Postgres, postgres_programs

REPEATS = 100
numbers = itertools.count()

NewDatabase = Callable[[], str]


def word_list(cards: int) -> Deck:
    return read_deck_text("".join(f"word {number}\tmeaning {number}\n" for number in range(cards)), "words")


def give_history(store: Store, learner: str, answers: int) -> None:
    log = simulated_log(answers, answers_each=answers).drop("learner")
    store.answers.record(
        learner, log.with_columns(log["time"] - (log["time"].max() - datetime(2025, 1, 1, tzinfo=UTC)))
    )


def each(*works: Callable[[], object]) -> list[float]:
    """Time work that is too quick to time once."""
    return [time / REPEATS for time in race(*(lambda work=work: [work() for _ in range(REPEATS)] for work in works))]


def opening(kind: str, new_database: NewDatabase, folder: Path) -> None:
    def first_recall(url: str) -> None:
        with Store(url) as store:
            store.answers.recall("ana")

    for answers in (5_000, 500_000):
        with Store(url := new_database()) as store:
            give_history(store, "ana", answers)
        report(f"{kind}: open and rank a learner with {answers:,} answers", *race(lambda url=url: first_recall(url)))


def answering(kind: str, new_database: NewDatabase, folder: Path) -> None:
    with Store(new_database()) as store:
        with store.database.connect() as connection:
            connection.execute(text("CREATE TABLE bare (id integer PRIMARY KEY, item text)"))
        for answers in (500, 500_000):
            give_history(store, learner := f"with {answers}", answers)
            store.decks.add(learner, word_list(200))
            bare, record, turn = each(*ways_to_answer(store, learner))
            report(f"{kind}: record one answer after {answers:,}", record, bare, "bare insert")
            report(f"{kind}: answer and next question after {answers:,}", turn, bare, "bare insert")


def ways_to_answer(store: Store, learner: str) -> list[Callable[[], object]]:
    question, insert = store.study.next(learner, extra=True), text("INSERT INTO bare VALUES (:id, 'word')")

    def bare() -> None:
        with store.database.engine.connect() as connection:
            connection.execute(insert, {"id": next(numbers)})

    def record() -> None:
        row = {"id": str(next(numbers)), "item": "word", "time": datetime.now(UTC), "correct": True}
        store.answers.record(learner, [row])

    def turn() -> None:
        nonlocal question
        question = store.study.answer(learner, question, question.card.answer, extra=True).next

    return [bare, record, turn]


def browsing(kind: str, new_database: NewDatabase, folder: Path) -> None:
    with Store(new_database()) as store:
        deck = store.decks.add("ana", word_list(20_000)).deck.id

        def edit() -> None:
            store.cards.edit("ana", deck, "word 7", answer=f"edit {next(numbers)}")
            store.cards.page("ana", deck)

        report(f"{kind}: search 20,000 cards", *race(lambda: store.cards.page("ana", deck, search="meaning 12")))
        report(f"{kind}: edit one of 20,000 cards and list them again", *race(edit))


def backing_up(kind: str, new_database: NewDatabase, folder: Path) -> None:
    file = folder / "backup.ebbtide"
    with Store(new_database()) as store:
        give_history(store, "ana", 500_000)
        store.decks.add("ana", word_list(20_000))
        saving, restoring = race(
            lambda: write_backup(store, file), lambda: restore_backup(store, file, overwrite=True), rounds=1
        )
    report(f"{kind}: back up 20,000 cards and 500,000 answers", saving)
    report(f"{kind}: restore them", restoring)


@contextmanager
def databases(folder: Path) -> Iterator[dict[str, NewDatabase]]:
    kinds = {"SQLite": lambda: str(folder / f"{next(numbers)}.db")}
    if postgres_programs():
        with Postgres() as cluster:
            yield kinds | {"PostgreSQL": cluster.new_database}
    else:
        yield kinds


def main() -> None:
    parts = {part.__name__: part for part in (opening, answering, browsing, backing_up)}
    with TemporaryDirectory() as folder, databases(Path(folder)) as kinds:
        for name, kind in itertools.product(sys.argv[1:] or parts, kinds):
            parts[name](kind, kinds[kind], Path(folder))


if __name__ == "__main__":
    main()
