"""The columns of a checked answer log."""

from dataclasses import dataclass

import polars as pl

from ebbtide.log.formats import FORMATS

SCHEMA = pl.Schema(
    {
        "learner": pl.String,
        "item": pl.String,
        "cue": pl.String,
        "time": pl.Datetime("us", "UTC"),
        "correct": pl.Boolean,
        "grade": pl.UInt8,
        "format": pl.Enum(FORMATS),
        "options": pl.UInt8,
        "feedback": pl.Boolean,
        "duration_ms": pl.Float64,
        "deck": pl.String,
        "id": pl.String,
        "response": pl.String,
    }
)


@dataclass(frozen=True)
class Log:
    """An answer log that has been checked, with every default filled in.

    Attributes:
        answers: The columns of `SCHEMA`, a row for each input row, in input order. `learner`, `item`, `cue` and
            `deck` keep an integer or categorical type if they came with one; ids are equal when their text is.
            `correct` and `grade` are null exactly where `format` is `study`, and `options` is 0 where nothing
            can be guessed. `duration_ms`, `deck`, `id` and `response` are null where unknown.
        original: The same rows with the columns they came with.
        notices: What the reader decided that the user may want to know.
    """

    answers: pl.DataFrame
    original: pl.DataFrame
    notices: tuple[str, ...] = ()
