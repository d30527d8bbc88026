"""The options of every command that reads a deck."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

_OPTIONS: dict[str, tuple[Any, str, str | None, str]] = {
    "separator": (str, "--separator", "TEXT", 'What ends a term, as in tab, comma or " - ".'),
    "card_separator": (str, "--card-separator", "TEXT", "What ends a card, as in newline, semicolon or \\n\\n."),
    "table": (bool, "--table/--no-table", None, "Read quoted cells and columns as CSV, or split only once as Quizlet."),
    "header": (bool, "--header/--no-header", None, "Whether the first row names the columns."),
    "question": (str, "--question", "COLUMN", "The column of terms, by name or number."),
    "answer": (str, "--answer", "COLUMN", "The column of definitions, by name or number."),
    "sheet": (str, "--sheet", "NAME", "The sheet of a workbook."),
    "html": (bool, "--html/--no-html", None, "Whether a text file's fields are Anki's HTML."),
    "encoding": (str, "--encoding", "NAME", "The encoding of a text file, as in cp1252."),
}


def with_deck_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `reading` parameter by the deck options, which it then gets as a dict for `read_deck`."""

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        reading = {name: arguments.pop(name) for name in _OPTIONS}
        command(**arguments, reading=reading)

    signature = inspect.signature(command)
    own = [parameter for name, parameter in signature.parameters.items() if name != "reading"]
    parameters = [*own, *map(_parameter, _OPTIONS)]
    with_options.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_options


def _parameter(name: str) -> inspect.Parameter:
    kind, flag, metavar, about = _OPTIONS[name]
    option = typer.Option(flag, metavar=metavar, help=about, show_default=False, rich_help_panel="Reading the deck")
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
