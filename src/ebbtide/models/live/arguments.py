"""Check a single answer or question given as Python values, with the defaults that the log's reader applies."""

import time
from datetime import UTC, date, datetime
from numbers import Real

from ebbtide.errors import InputError
from ebbtide.log.formats import CHOICE, CHOICE_NONE, FORMATS, MAX_OPTIONS, RECALL, SELF_GRADED, STUDY, USUAL_OPTIONS
from ebbtide.log.times import parse_time

Moment = datetime | date | float | str | None
"""A time: UTC unless it has a zone, seconds since 1970 if it is a number, and now if it is None."""

_FORMAT_NUMBERS: dict[str, int] = {name: number for number, name in enumerate(FORMATS)}
_USUAL_OPTIONS = [USUAL_OPTIONS.get(name, 0) for name in FORMATS]
_LATEST = 1e11  # the year 5138; larger numbers are milliseconds, most likely


def seconds(at: Moment) -> float:
    """Turn a moment into seconds since 1970."""
    if isinstance(at, datetime):
        return (at if at.tzinfo else at.replace(tzinfo=UTC)).timestamp()
    if at is None:
        return round(time.time(), 6)
    if isinstance(at, date):
        return datetime(at.year, at.month, at.day, tzinfo=UTC).timestamp()
    if isinstance(at, str):
        return parse_time(at).timestamp()
    if isinstance(at, float | Real) and abs(at) < _LATEST:
        return round(float(at), 6)
    raise InputError(f"at={at!r} is not a time; pass a datetime, or seconds since 1970")


def checked_grade(correct: bool | None, grade: int | None) -> int:
    """Return an answer's grade, or 0 if it has no outcome."""
    if correct not in (True, False, None):
        raise InputError(f"correct={correct!r} must be True or False, or None for a study-only showing")
    if grade is None:
        return 0 if correct is None else 3 if correct else 1
    if grade not in (1, 2, 3, 4):
        raise InputError(f"grade={grade!r} must be 1 (again), 2 (hard), 3 (good) or 4 (easy)")
    if correct is not None and correct != (grade > 1):
        raise InputError(f"correct={correct} contradicts grade={grade}; 1 is wrong and 2 to 4 are right")
    return int(grade)


def answer_format(format: str | None, has_outcome: bool, has_grade: bool) -> int:
    """Return the number of an answer's format."""
    if format is None:
        return SELF_GRADED if has_grade else RECALL if has_outcome else STUDY
    number = format_number(format)
    if has_outcome == (number == STUDY):
        raise InputError(f'format="{format}" {"takes neither" if has_outcome else "needs"} `correct` or `grade`')
    return number


def format_number(format: str) -> int:
    """Return the number by which kernels know a format."""
    if format not in _FORMAT_NUMBERS:
        raise InputError(f"format={format!r} must be one of {', '.join(FORMATS)}")
    return _FORMAT_NUMBERS[format]


def checked_options(format: int, options: int | None) -> int:
    """Return how many options there were to guess from; only a choice can have other than the usual number."""
    if options is None or format not in (CHOICE, CHOICE_NONE):
        return _USUAL_OPTIONS[format]
    if options not in range(2, MAX_OPTIONS + 1):
        raise InputError(f"options={options!r} must be a whole number from 2 to {MAX_OPTIONS}")
    return int(options)


def checked_duration(duration_ms: float | None) -> float:
    """Return a duration in seconds, or 0 if it is unknown."""
    if duration_ms is None:
        return 0.0
    if not isinstance(duration_ms, int | float | Real) or not 0 <= duration_ms < _LATEST:
        raise InputError(f"duration_ms={duration_ms!r} must be a number of milliseconds, 0 or more")
    return float(duration_ms) / 1e3
