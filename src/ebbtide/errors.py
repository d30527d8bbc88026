"""The errors ebbtide raises on purpose. Each message names the place, the value and the remedy."""

from importlib.util import find_spec


class EbbtideError(Exception):
    """Anything the user can put right; the command line prints it without a traceback."""


class InputError(EbbtideError, ValueError):
    """A file, table or argument that cannot be used as given."""


class MissingExtraError(EbbtideError, ImportError):
    """A feature whose optional packages are not installed."""


def require_extra(extra: str, module: str) -> None:
    """Stop with a one-line remedy unless `module`, which the given extra installs, is there."""
    if find_spec(module) is None:
        raise MissingExtraError(f'this needs the "{extra}" extra: run `pip install ".[{extra}]"` in ebbtide\'s folder')
