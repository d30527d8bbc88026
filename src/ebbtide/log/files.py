"""Open a log file of any kind, going by what it holds rather than by its name."""

import io
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from ebbtide.errors import InputError
from ebbtide.log.delimited import HEADER_WITHIN, find_header, read_delimited, read_workbook
from ebbtide.log.headers import names_log
from ebbtide.log.signatures import ANKI_SUFFIXES, COMPRESSED, WORKBOOK
from ebbtide.log.source import Source
from ebbtide.log.tables import from_records
from ebbtide.log.text import decode
from ebbtide.log.workbook import workbook_grids

_COLUMNAR = {b"PAR1": pl.read_parquet, b"ARROW1": pl.read_ipc}
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[{\]])')
_JSON_VALUE = r'"\s*:\s*[^n\s]'  # after a key, and not null


def read_file(path: Path, chosen: Mapping[str, str]) -> Source:
    """Read the table in a file. `chosen` holds the headers that the user named, which help to find it."""
    if path.suffix.lower() in ANKI_SUFFIXES:
        raise InputError(f"{path} is an Anki file; pass `ebbtide.read_log(path)` in place of its path")
    name, data = str(path), _read_bytes(path)
    for signature, read in _COLUMNAR.items():
        if data.startswith(signature):
            try:
                return Source(read(io.BytesIO(data)), name)
            except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
                raise InputError(f"{name} is damaged or incomplete ({error}); export it again") from None
    if data.startswith(COMPRESSED):
        raise InputError(f"{name} is compressed; unpack it first")
    if data.startswith(WORKBOOK):
        return read_workbook(data, name, chosen)
    text, _ = decode(data, name)
    if _JSON.match(text) or (text and path.suffix.lower() in _JSON_SUFFIXES):
        return _read_json(text, name)
    return read_delimited(text, name, chosen)


def holds_log(path: Path, encoding: str | None = None) -> bool:
    """Tell a log from another table, by its kind of file or else by its header."""
    data = _read_bytes(path)
    if data.startswith(tuple(_COLUMNAR)) or path.suffix.lower() in _JSON_SUFFIXES:
        return True
    if data.startswith(WORKBOOK):
        return any(names_log(row) for grid in workbook_grids(data, str(path)) for row in grid.rows[:HEADER_WITHIN])
    text, _ = decode(data, str(path), encoding)
    return names_log(find_header(text, {})[1])


def _read_bytes(path: Path) -> bytes:
    try:
        return path.expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None


def _read_json(text: str, name: str) -> Source:
    """Read JSON Lines, a list of answers, or an object with such a list under `answers`."""
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return _read_json_lines(text.encode(), name)
        raise _not_json(error, name, error.lineno) from None
    except (RecursionError, ValueError):
        raise InputError(f"{name} is nested too deeply or holds too long a number to be a log") from None
    records = document.get("answers", [document]) if isinstance(document, dict) else document
    return Source(from_records(records if isinstance(records, list) else [records], name), name, typed_by_hand=True)


def _read_json_lines(text: bytes, name: str) -> Source:
    def filled_lines() -> list[tuple[int, bytes]]:
        return [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()]

    def parse(number: int, line: bytes) -> Any:
        try:
            return json.loads(line)
        except json.JSONDecodeError as error:
            raise _not_json(error, name, number) from None

    if (table := _regular_json_lines(text)) is None:  # Polars cannot say which line is at fault
        table = from_records([parse(number, line) for number, line in filled_lines()], name)
    return Source(table, name, lambda row: f"line {filled_lines()[row][0]}", typed_by_hand=True)


def _regular_json_lines(text: bytes) -> pl.DataFrame | None:
    """Take the columns from the first lines unless that loses a value: searching every line takes thrice as long."""
    with suppress(pl.exceptions.PolarsError):
        table = pl.read_ndjson(text)
        lines = pl.scan_csv(text, has_header=False, separator="\0", quote_char=None, infer_schema=False)
        if lines.select(pl.first().str.count_matches(_JSON_VALUE).sum()).collect().item() == sum(table.count().row(0)):
            return table
    with suppress(pl.exceptions.PolarsError):
        return pl.read_ndjson(text, infer_schema_length=None)
    return None


def _not_json(error: json.JSONDecodeError, name: str, line: int) -> InputError:
    return InputError(f"{name} line {line}: this is not valid JSON ({error.msg}, column {error.colno}); mend the line")
