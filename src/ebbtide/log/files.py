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
from ebbtide.log.source import Source
from ebbtide.log.tables import from_records
from ebbtide.log.text import decode
from ebbtide.log.workbook import is_workbook, workbook_grids

_COLUMNAR = {b"PAR1": pl.read_parquet, b"ARROW1": pl.read_ipc}
_COMPRESSED = (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[{\]])')


def read_file(path: Path, chosen: Mapping[str, str]) -> Source:
    """Read the table in a file. `chosen` holds the headers that the user named, which help to find it."""
    name, data = str(path), _read_bytes(path)
    for signature, read in _COLUMNAR.items():
        if data.startswith(signature):
            try:
                return Source(read(io.BytesIO(data)), name)
            except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
                raise InputError(f"{name} is damaged or incomplete ({error}); export it again") from None
    if data.startswith(_COMPRESSED):
        raise InputError(f"{name} is compressed; unpack it first")
    if is_workbook(data):
        return read_workbook(data, name, chosen)
    text, _ = decode(data, name)
    if _JSON.match(text) or (text and path.suffix.lower() in _JSON_SUFFIXES):
        return _read_json(text.encode(), name)
    return read_delimited(text, name, chosen)


def holds_log(path: Path, encoding: str | None = None) -> bool:
    """Tell a log from another table, by its kind of file or else by its header."""
    data = _read_bytes(path)
    if data.startswith(tuple(_COLUMNAR)) or path.suffix.lower() in _JSON_SUFFIXES:
        return True
    if is_workbook(data):
        return any(names_log(row) for grid in workbook_grids(data, str(path)) for row in grid.rows[:HEADER_WITHIN])
    text, _ = decode(data, str(path), encoding)
    return names_log(find_header(text, {})[1])


def _read_bytes(path: Path) -> bytes:
    try:
        return path.expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None


def _read_json(text: bytes, name: str) -> Source:
    """Read JSON Lines, a list of answers, or an object with such a list under `answers`."""
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return _read_json_lines(text, name)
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

    table = None
    with suppress(pl.exceptions.PolarsError):  # Polars cannot say which line is at fault
        table = pl.read_ndjson(text, infer_schema_length=None)
    if table is None:
        table = from_records([parse(number, line) for number, line in filled_lines()], name)
    return Source(table, name, lambda row: f"line {filled_lines()[row][0]}", typed_by_hand=True)


def _not_json(error: json.JSONDecodeError, name: str, line: int) -> InputError:
    return InputError(f"{name} line {line}: this is not valid JSON ({error.msg}, column {error.colno}); mend the line")
