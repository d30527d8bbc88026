"""Spread calls to `nogil` kernels over the processor's cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ebbtide.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")


def thread_count() -> int:
    """Return `EBBTIDE_THREADS`, or else the number of cores this process may use."""
    if setting := os.environ.get("EBBTIDE_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise InputError(f'EBBTIDE_THREADS is "{setting}"; set it to a whole number above 0')
        return int(setting)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_threads(work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """Do `work` on every task and return the results in the tasks' order."""
    workers = min(thread_count(), len(tasks))
    if workers <= 1:
        return [work(task) for task in tasks]
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(work, tasks))
