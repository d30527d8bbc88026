"""The list of commands, and the one place where errors become messages."""

import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from ebbtide import __version__
from ebbtide.cli import commands
from ebbtide.cli.console import warn
from ebbtide.errors import EbbtideError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for module in pkgutil.iter_modules(commands.__path__):
    command = import_module(f"{commands.__name__}.{module.name}").command
    name = module.name.rstrip("_")
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name)
    else:
        app.command(name)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"ebbtide {__version__}")
        raise typer.Exit


@app.callback()
def _ebbtide(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Predict how likely a learner is to recall a card, and choose what to study next."""


def main() -> None:
    """Run the command line."""
    try:
        app(prog_name="ebbtide")
    except (EbbtideError, OSError) as error:
        warn(f"error: {error}")
        sys.exit(1)
