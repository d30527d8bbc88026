"""`ebbtide import`: a deck, an answer log or a backup, into the store."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ebbtide.cli.console import print_json, printable, progress_bar, warn
from ebbtide.cli.deck_options import with_deck_options
from ebbtide.cli.log_options import Columns, DateOrder, Timezone, read_options
from ebbtide.cli.options import Json, ModelName, open_log
from ebbtide.cli.store_options import Db, LearnerId, counted, describe_import

if TYPE_CHECKING:
    from ebbtide.log.schema import Log
    from ebbtide.progress import Progress
    from ebbtide.store.store import Store

_LOG_SUFFIXES = (".parquet", ".jsonl", ".ndjson", ".json")
_LOG_HEADERS = ({"item", "time", "correct"}, {"item", "time", "grade"}, {"card_id", "review_time"})
_HEADER_WITHIN = 10


@with_deck_options
def command(
    file: Annotated[Path, typer.Argument(help="A deck (text, CSV, xlsx or Anki), an answer log, or a backup.")],
    *,
    name: Annotated[str | None, typer.Option(help="The deck to put the cards in; by default the file's name.")] = None,
    prune: Annotated[bool, typer.Option("--prune", help="Delete cards that the file used to have.")] = False,
    as_log: Annotated[bool, typer.Option("--log", help="Read answers, even if the headers do not say so.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Let a backup replace what is stored.")] = False,
    db: Db = None,
    learner: LearnerId = None,
    model: ModelName = None,
    json: Json = False,
    column: Columns = None,
    timezone: Timezone = "UTC",
    date_order: DateOrder = None,
    reading: dict[str, Any],
) -> None:
    """Store a deck, an answer log or a backup. Importing a file again adds only what is new."""
    from ebbtide.formats.decks import read_deck
    from ebbtide.store.backup import is_backup, restore_backup
    from ebbtide.store.store import LOCAL_LEARNER, Store

    with progress_bar() as progress:
        progress(f"Reading {printable(file.name)}", 0, None)
        if file.is_file() and is_backup(file):
            with Store(db, model) as store:
                copied = restore_backup(store, file, learner, overwrite=overwrite, progress=progress)
            keys = f" and {counted(copied.keys, 'key')}" if copied.keys else ""
            result, sentence = asdict(copied), f"Restored {counted(copied.learners, 'learner')}{keys}."
        elif as_log or column or _is_log(file):
            log = open_log(file, read_options(column, timezone, date_order))
            with Store(db, model) as store:
                result = {"answers": _store_log(store, log, learner, progress)}
            sentence = f"Added {counted(result['answers'], 'answer')}."
        else:
            deck = read_deck(file, **reading)
            with Store(db, model) as store:
                imported = store.decks.add(learner or LOCAL_LEARNER, deck, name=name, prune=prune, progress=progress)
            result, sentence = asdict(imported), describe_import(imported, pruned=prune)
    if json:
        print_json(result)
    else:
        warn(*result.get("notices", ()))
        print(printable(sentence))


def _is_log(file: Path) -> bool:
    """Tell an answer log from a deck: by its suffix, or by the log's own headers in one of its first rows."""
    from ebbtide.log.grid import workbook_grids

    suffix = file.suffix.lower()
    if suffix in _LOG_SUFFIXES or not file.is_file():
        return suffix in _LOG_SUFFIXES
    if suffix == ".xlsx":
        rows = [row for grid in workbook_grids(file.read_bytes(), file.name) for row in grid.rows[:_HEADER_WITHIN]]
    else:
        with file.open("rb") as stream:  # the headers are ASCII, so this reads them in any encoding
            lines = stream.read(4000).replace(b"\0", b"").decode("ascii", "ignore").splitlines()
        rows = [re.split(r"[,;|\t]", line) for line in lines[:_HEADER_WITHIN]]
    return any(headers <= {cell.strip('" ').lower() for cell in row} for row in rows for headers in _LOG_HEADERS)


def _store_log(store: "Store", log: "Log", learner: str | None, progress: "Progress") -> int:
    return store.answers.load(log, progress) if learner is None else store.answers.record(learner, log).recorded
