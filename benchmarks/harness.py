"""Timing and reporting for every benchmark."""

import gc
import subprocess
import sys
import time
from collections.abc import Callable


def race(*contenders: Callable[[], object], seconds: float = 2.0, rounds: int = 3) -> list[float]:
    """Return each contender's best time. They take turns, so that all meet the same noise.

    There are at least `rounds` turns, and more until `seconds` have passed.
    """
    best, deadline = [float("inf")] * len(contenders), time.perf_counter() + seconds
    while rounds > 0 or time.perf_counter() < deadline:
        for position, contender in enumerate(contenders):
            gc.collect(1)
            start = time.perf_counter()
            contender()
            best[position] = min(best[position], time.perf_counter() - start)
        rounds -= 1
    return best


def process(*arguments: object) -> Callable[[], object]:
    """Make a contender of a whole Python process."""
    command = [sys.executable, *map(str, arguments)]
    return lambda: subprocess.run(command, check=True, capture_output=True)


def duration(seconds: float) -> str:
    """Write a time to three figures."""
    unit, size = next(pair for pair in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 0)) if seconds >= 0.9995 * pair[1])
    return f"{seconds / (size or 1e-9):.3g} {unit}" if seconds < 1000 else f"{seconds:.0f} s"


def report(work: str, ours: float, peer: float | None = None, peer_name: str = "") -> None:
    """Print one line: our time, and beside it the peer's and how many times faster we are."""
    beside = f"   {peer_name} {duration(peer)}   {peer / ours:.2f}x" if peer else ""
    print(f"{work:58} {duration(ours):>9}{beside}", flush=True)
