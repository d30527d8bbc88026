"""What commands print: results on standard output, notices and progress on standard error."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ebbtide.progress import Progress, silent

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Keep a user's text from steering the terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def warn(*messages: str) -> None:
    """Print notices where they do not mix with results."""
    for message in messages:
        print(printable(message), file=sys.stderr)


def print_json(result: Any) -> None:
    """Print a result for another program to read."""
    print(json.dumps(result, ensure_ascii=False, allow_nan=False, default=lambda moment: moment.isoformat()))


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[str]], *, title: str = "", text_columns: int = 1
) -> None:
    """Print a table whose first `text_columns` hold text and whose others hold figures."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(title=printable(title), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for position, header in enumerate(headers):
        table.add_column(printable(header), justify="left" if position < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 160).print(table)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show long work as a bar that vanishes when it is done, if someone is watching."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        line = bar.add_task("Working", total=None)
        yield lambda task, done, total: bar.update(line, description=task, completed=done, total=total)
