"""The decorators that compile ebbtide's kernels and keep the machine code between runs."""

import hashlib
import logging
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

_SOURCE_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from (ebbtide[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: F) -> F:
    """Compile a function that allocates no arrays, which spares it all reference counting."""
    return _compile(function, _nrt=False, forceinline=True)


def brief_kernel(function: F) -> F:
    """Compile a `kernel` that Python calls for every question. It keeps the GIL, which costs more to hand over."""
    return _compile(function, _nrt=False, forceinline=True, nogil=False)


def vector_kernel(function: F) -> F:
    """Compile a `kernel` whose sums may be reordered, so that its loops run on vector instructions."""
    return _compile(function, _nrt=False, fastmath={"reassoc", "contract", "nsz"})


def allocating_kernel(function: F) -> F:
    """Compile a function that creates arrays or returns them."""
    return _compile(function, _nrt=True)


def entry_point(compiled: F, *examples: Any) -> F:
    """Return a kernel's machine code for arguments of just these types.

    An ordinary call spends microseconds on finding out the types, which is ten times the work of a small kernel.
    """
    return cast("F", cast("Any", compiled).compile(tuple(map(numba.typeof, examples))))


def _compile(function: F, *, nogil: bool = True, **options: Any) -> F:
    # Threads come from a pool over `nogil` kernels: numba's `parallel` is unsafe under forks and concurrent calls.
    dispatcher = numba.njit(nogil=nogil, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _cache_folder(function.__module__)
    with suppress(RuntimeError):  # nowhere is writable, so every process compiles for itself
        dispatcher.enable_caching()
    numba.config.CACHE_DIR = users_folder
    return cast("F", dispatcher)


def _cache_folder(module: str) -> str:
    """Name a folder after every source the module draws on; numba alone misses changes to callees in other files."""
    root = os.environ.get("EBBTIDE_CACHE") or platformdirs.user_cache_dir("ebbtide")
    return str(Path(root, "kernels", source_hash(module)))


@cache
def source_hash(module: str) -> str:
    """Hash the source of one of ebbtide's modules and of all that it imports, however indirectly."""
    sources, waiting = {}, [module]
    while waiting:
        name = waiting.pop()
        if name not in sources:
            sources[name] = _source(name)
            for package, names in _IMPORT.findall(sources[name]):
                waiting += [package, *(f"{package}.{member}" for member in re.findall(r"\w+", names))]
    return hashlib.sha256("".join(sources[name] for name in sorted(sources)).encode()).hexdigest()[:16]


@cache
def _source(module: str) -> str:
    path = _SOURCE_ROOT / f"{module.replace('.', '/')}.py"
    return path.read_text(encoding="utf-8") if path.is_file() else ""


class _FirstRunNotice(event.Listener):  # type: ignore[misc]
    """Say once why the first run pauses."""

    said = False

    def on_start(self, compilation: Any) -> None:
        if not self.said and compilation.data["dispatcher"].py_func.__module__.startswith("ebbtide."):
            self.said = True
            logging.getLogger("ebbtide").warning("Compiling ebbtide for this machine; later runs skip this step.")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())
