"""Files written in format version 1, which every later release must open. Never write them again."""

import shutil
from datetime import date
from pathlib import Path

import pytest

import ebbtide
from ebbtide.store.backup import restore_backup
from ebbtide.store.store import Store
from tests.store.samples import CLOZE, LATER, START, by_card, deck_of, recall_of, replayed, rows_of

FILES = Path(__file__).with_name("format-1")


def check_contents(store):
    (info,) = store.decks.all("ana")
    deck, settings = store.decks.read("ana", info.id), store.study.settings("ana")
    assert (info.name, info.cards, info.exam) == ("all", 6, date(2027, 3, 5))
    assert (deck.cards[0], deck.cards[1].answer, dict(deck.media)) == (CLOZE, "hound", {"bee.png": b"\0\xff"})
    assert (settings.minutes, settings.zone) == (15, "Europe/Paris")
    assert [(key.learner, key.label) for key in store.keys.all()] == [("ana", "phone")]

    rows = rows_of(600)
    rows[8]["correct"] = False
    rows[7] = {"item": "vaca", "cue": "forward", "time": START, "format": "study"}  # in place of the undone answer
    assert recall_of(store) == replayed(rows)
    assert recall_of(store, "ben") == replayed(rows_of(4))
    assert store.answers.record("ana", rows_of(601)).recorded == 1
    assert store.decks.add("ana", deck_of(name="all")).updated == 0


def test_a_database_opens(tmp_path):
    with Store(shutil.copy(FILES / "store.db", tmp_path)) as store:
        check_contents(store)


def test_a_backup_restores(store):
    restore_backup(store, FILES / "backup.ebbtide")
    check_contents(store)


@pytest.mark.parametrize(
    ("file", "expected"),
    [("rpl.json", [0.28287, 0.62357, 0.28287, 0.38870]), ("adaptive.json", [0.58078, 0.53259, 0.66041, 0.77889])],
)
def test_a_model_file_predicts_what_it_did(file, expected):
    assert ebbtide.predict(rows_of(4), FILES / file) == pytest.approx(expected, abs=1e-4)


def test_a_saved_learner_opens():
    learner, rows = ebbtide.Learner.from_json((FILES / "learner.json").read_bytes()), rows_of(6)
    assert by_card(learner.rank(LATER)) == replayed(rows[:5], "rpl")
    assert not learner.record("perro", True, id="a5")  # it was undone
