"""Ask the processor for a record ahead of its use."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from ebbtide.models.contract import CACHE_LINE, Record

_INT = ir.IntType(32)
_FOR_WRITING, _KEEP_CLOSE, _AS_DATA = _INT(1), _INT(3), _INT(1)


def _emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    start = builder.bitcast(values[0], cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
    fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    size = signature.args[0].size
    for offset in (*range(0, size, CACHE_LINE), size - 1):
        builder.call(fetch, [builder.gep(start, [_INT(offset)]), _FOR_WRITING, _KEEP_CLOSE, _AS_DATA])
    return context.get_dummy_value()


prefetch: Callable[[Record], None] = intrinsic(lambda _, record: (types.none(record), _emit))
"""Start loading a record into the cache, and change nothing. It works only inside kernels."""
