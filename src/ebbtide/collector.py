"""Keep Python's cycle collector out of work that makes a great many objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uncollected() -> Iterator[None]:
    """Pause the cycle collector, which would spend a quarter of the time searching new cards and find nothing."""
    if was_on := gc.isenabled():  # only the thread that turns it off turns it on, so it is never left off
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
