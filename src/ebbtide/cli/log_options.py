"""The options of every command that reads an answer log."""

from typing import Annotated

import typer

from ebbtide.errors import InputError
from ebbtide.log.options import DATE_ORDERS, ReadOptions

_PANEL = "Reading the log"

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="NAME=HEADER",
        help="Read a log column from another header, as in item=Word; NAME= ignores it. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
Timezone = Annotated[
    str,
    typer.Option(
        "--timezone",
        metavar="ZONE",
        help="The zone of times that name none, as in Europe/Paris.",
        rich_help_panel=_PANEL,
    ),
]
DateOrder = Annotated[
    str | None,
    typer.Option(
        "--date-order", metavar="dmy|mdy|ymd", help="How to read a date like 01/02/25.", rich_help_panel=_PANEL
    ),
]


def read_options(columns: list[str] | None, timezone: str, date_order: str | None) -> ReadOptions:
    """Gather the three options for the reader."""
    headers = {}
    for pair in columns or ():
        name, equals, header = pair.partition("=")
        if not equals:
            raise InputError(f'--column "{pair}" needs the form NAME=HEADER, as in --column item=Word')
        headers[name.strip().lower()] = header
    if date_order:
        spelled_out = {words: order for order, words in DATE_ORDERS.items()}
        date_order = spelled_out.get(date_order.lower(), date_order.lower())
    return ReadOptions(headers, timezone, date_order)
