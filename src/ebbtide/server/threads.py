"""A quick way to a thread, for the work that comes with every request."""

from asyncio import get_running_loop
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_THREADS = ThreadPoolExecutor(40)  # as many as Starlette has, so that a few which wait on a lock stall no one


async def in_thread(work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Do as Starlette's `run_in_threadpool` does, without the turns of the event loop that its cancel scopes take."""
    return await get_running_loop().run_in_executor(_THREADS, work, *arguments)
