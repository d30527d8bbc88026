"""Move a live learner's answers in from a table, and out to one."""

import numpy as np
import polars as pl

from ebbtide.errors import InputError
from ebbtide.log.formats import FORMATS
from ebbtide.log.schema import SCHEMA
from ebbtide.models.contract import Floats
from ebbtide.models.encoding import encode
from ebbtide.models.live.catalog import Catalog
from ebbtide.models.live.timeline import Timeline
from ebbtide.models.ranking import timestamps


def add_answers(timeline: Timeline, answers: pl.DataFrame) -> Floats:
    """Add the answers of a checked log, skipping known ids; return what was predicted for each."""
    journal, p = timeline.journal, np.full(answers.height, np.nan)
    first_serial = journal.recorded
    fresh, ids = _fresh_rows(answers["id"], journal.ids)
    if not fresh:
        return p
    _enter(timeline, answers if len(fresh) == answers.height else answers[fresh])
    journal.ids.update((id, first_serial + place) for id, place in ids.items())
    timeline.settle()
    serials = journal.serials[: journal.count] - first_serial
    first = int(np.argmax(serials >= 0))
    timeline.seek(first)
    added = serials[first:] >= 0
    p[np.asarray(fresh)[serials[first:][added]]] = timeline.advance(journal.count)[added]
    return p


def _fresh_rows(ids: pl.Series, known: dict[str, int]) -> tuple[list[int], dict[str, int]]:
    """Return the rows that are not retries, and for those with an id, their place among them."""
    rows: list[int] = []
    places: dict[str, int] = {}
    for row, id in enumerate(ids.to_list()):
        if id is None or (id not in known and places.setdefault(id, len(rows)) == len(rows)):
            rows.append(row)
    return rows, places


def _enter(timeline: Timeline, answers: pl.DataFrame) -> None:
    block, *others = encode(answers)
    if others or len(block.learners) > 1:
        raise InputError("these answers are from several learners; filter the log to one")
    catalog, rows = timeline.catalog, block.answers
    rows["card"] = catalog.numbers(block.card_ids("item", "cue").iter_rows())[rows["card"]]
    _, firsts, decks = np.unique(rows["deck"], return_index=True, return_inverse=True)
    rows["deck"] = np.array([catalog.deck(name) for name in answers["deck"].gather(block.rows[firsts])])[decks]
    timeline.journal.add_all(rows, timeline.journal.recorded + block.rows.astype(np.int64))


def card_table(catalog: Catalog) -> pl.DataFrame:
    """List each card's `item` and `cue`, by number."""
    columns = {"item": [item for item, _ in catalog.cards], "cue": [cue for _, cue in catalog.cards]}
    return pl.DataFrame(columns, schema={"item": pl.String, "cue": pl.String})


def answer_table(timeline: Timeline) -> pl.DataFrame:
    """List the answers as a log, in the order they were recorded."""
    journal, catalog = timeline.journal, timeline.catalog
    order = journal.serials[: journal.count].argsort()
    rows, ids = journal.rows.take(order), {serial: id for id, serial in journal.ids.items()}
    grade = pl.Series("grade", rows["grade"]).replace(0, None)
    columns = [
        timestamps("time", rows["time"]),
        (grade > 1).alias("correct"),
        grade,
        pl.Series("format", FORMATS, SCHEMA["format"]).gather(rows["format"]),
        pl.Series("options", rows["options"]),
        pl.Series("feedback", rows["feedback"]),
        (pl.Series("duration_ms", rows["duration"]).cast(pl.Float64) * 1e3).round_sig_figs(7).replace(0, None),
        pl.Series("deck", list(catalog.decks), pl.String).gather(rows["deck"]),
        pl.Series("id", list(map(ids.get, journal.serials[order].tolist())), pl.String),
    ]
    cards: pl.DataFrame = card_table(catalog)[rows["card"]]
    return cards.hstack(columns)
