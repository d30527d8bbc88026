"""The terminal itself: a page at a time for a person, or one line after another for a pipe."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module

from rich.console import Console
from rich.text import Text

from ebbtide.cli.console import printable


class Screen:
    """Shows text and reads lines."""

    def __init__(self) -> None:
        self._console = Console(markup=False, emoji=False, highlight=False, soft_wrap=not sys.stdout.isatty())
        self.interactive = sys.stdin.isatty() and self._console.is_terminal

    @contextmanager
    def taken_over(self) -> Iterator[None]:
        """Use a screen that has no scrollback, where earlier answers could be looked up."""
        if self.interactive:
            with suppress(ImportError):  # Windows edits lines without it
                import_module("readline").set_auto_history(False)
        with self._console.screen(hide_cursor=False) if self.interactive else nullcontext():
            yield

    def turn_page(self) -> None:
        """Start afresh."""
        if self.interactive:
            self._console.clear()
        else:
            self._console.line()

    def show(self, *parts: Text | Iterable[Text]) -> None:
        """Print lines of text."""
        for part in parts:
            for text in [part] if isinstance(part, Text) else part:
                self._console.print(text)

    def read(self) -> str:
        """Wait for a line. Raises `EOFError` or `KeyboardInterrupt` if the learner stops instead."""
        line = printable(input("› ")).encode(errors="replace").decode().strip()
        if not self.interactive:
            self._console.print(line)
        return line
