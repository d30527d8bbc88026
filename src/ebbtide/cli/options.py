"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ebbtide.errors import InputError
from ebbtide.log.options import ReadOptions

if TYPE_CHECKING:
    from ebbtide.log.schema import Log

LogPath = Annotated[
    Path,
    typer.Argument(
        metavar="LOG", help="Answers as CSV, TSV, Parquet, JSON Lines, xlsx or an Anki package; or `sample`."
    ),
]
ModelName = Annotated[
    str | None,
    typer.Option("--model", "-m", metavar="MODEL", help="adaptive (the default), rpl, mlr, strength or a model file."),
]
TableOutput = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write .csv, .tsv, .parquet, .jsonl, .json or .xlsx."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def open_log(log: Path, options: ReadOptions, output: Path | None = None) -> "Log":
    """Read a command's log, once sure that its output will not replace it."""
    from ebbtide.api import read_log

    if output and output.exists() and log.exists() and output.samefile(log):
        raise InputError(f"{output} is the log itself; write to another file")
    return read_log(log, columns=options.columns, timezone=options.timezone, date_order=options.date_order)
