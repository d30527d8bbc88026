"""Make `correct`, `grade`, `format`, `options` and `feedback` agree, filling in each from the others."""

from collections.abc import Mapping

import polars as pl

from ebbtide.log import values
from ebbtide.log.formats import FORMATS, RECALL, SELF_GRADED, STUDY, USUAL_OPTIONS
from ebbtide.log.schema import SCHEMA
from ebbtide.log.source import Column, Source

# Single values, which Polars stretches to any length. Arithmetic on series costs a tenth of a query on small tables.
_BYTE = [pl.Series([value], dtype=pl.UInt8) for value in range(len(FORMATS))]
_FORMAT = [pl.Series([name], dtype=SCHEMA["format"]) for name in FORMATS]
_TRUE, _NO_TRUTH, _NO_GRADE = pl.Series([True]), pl.Series([None], dtype=pl.Boolean), pl.Series([None], dtype=pl.UInt8)
_USUAL_OPTIONS = pl.Series([USUAL_OPTIONS.get(name, 0) for name in FORMATS], dtype=pl.UInt8)


def read_outcomes(columns: Mapping[str, Column], source: Source) -> dict[str, pl.Series]:
    """Return the five columns, but for any whose default holds throughout."""
    correct, grade, graded = _read_results(columns, source)
    formats = values.read_formats(columns["format"]) if "format" in columns else None
    unanswered = correct.is_null()
    if formats is None or formats.has_nulls():
        usual = _choose(unanswered, _FORMAT[STUDY], _choose(graded, _FORMAT[SELF_GRADED], _FORMAT[RECALL]))
        formats = usual if formats is None else _choose(formats.is_null(), usual, formats)
    studied = formats.to_physical() == _BYTE[STUDY]
    if "format" not in columns:
        source.note(unanswered, "a row with no outcome counts as study, not as an answer")
    elif (studied != unanswered).any():
        if "correct" not in columns and "grade" not in columns:
            columns["format"].refuse(~studied, "needs an outcome; add a column correct or grade")
        source.note(unanswered & ~studied, "a question with no outcome counts as study, not as an answer")
        source.note(studied & ~unanswered, "the outcome of a study row is ignored")
        studied |= unanswered
        formats = _choose(studied, _FORMAT[STUDY], formats)
        correct, grade = _choose(studied, _NO_TRUTH, correct), _choose(studied, _NO_GRADE, grade)
    read = {"correct": correct, "grade": grade, "format": formats}
    if "format" in columns:
        read["options"] = _read_options(columns.get("options"), formats)
    elif "options" in columns:
        source.note(values.read_options(columns["options"]) > 1, "options are ignored without a format such as choice")
    if "feedback" in columns:
        read["feedback"] = _filled(values.read_truths(columns["feedback"]), _TRUE) | studied
    return read


def _read_results(columns: Mapping[str, Column], source: Source) -> tuple[pl.Series, pl.Series, pl.Series]:
    """Return `correct`, `grade`, and which rows came with a grade."""
    correct = values.read_truths(columns["correct"]) if "correct" in columns else None
    if "grade" not in columns:
        correct = _NO_TRUTH.new_from_index(0, source.table.height) if correct is None else correct
        return correct, _grade_of(correct), (~_TRUE).new_from_index(0, len(correct))
    grade = values.read_grades(columns["grade"])
    if grade.min() == 0:
        columns["grade"].refuse(grade == 0, values.NOT_A_GRADE)
    passed, graded = grade > _BYTE[1], grade.is_not_null()
    if correct is None:
        return passed, grade, graded
    columns["grade"].refuse(
        passed != correct,
        "disagrees with correct, as only grade 1 is a wrong answer; "
        "mend the row, or ignore one of the two with --column grade= or --column correct=",
    )
    return _filled(correct, passed), _filled(grade, _grade_of(correct)) if grade.has_nulls() else grade, graded


def _grade_of(correct: pl.Series) -> pl.Series:
    right = correct.cast(pl.UInt8)
    return right + right + _BYTE[1]


def _read_options(column: Column | None, formats: pl.Series) -> pl.Series:
    codes = formats.to_physical()
    usual = _BYTE[0].new_from_index(0, len(codes))
    for name in USUAL_OPTIONS:
        code = FORMATS.index(name)
        if (rows := codes == _BYTE[code]).any():
            usual = _choose(rows, _USUAL_OPTIONS[code : code + 1], usual)
    if column is None:
        return usual
    given = values.read_options(column)
    options = _choose((usual > _BYTE[2]) & (given > _BYTE[0]), given, usual)
    column.refuse(options == _BYTE[1], "leaves nothing to choose; a choice needs at least 2")
    return options


def _choose(rows: pl.Series, there: pl.Series, elsewhere: pl.Series) -> pl.Series:
    return there.zip_with(rows, elsewhere)


def _filled(series: pl.Series, default: pl.Series) -> pl.Series:
    return _choose(series.is_null(), default, series) if series.has_nulls() else series
