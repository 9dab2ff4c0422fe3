"""A hint to the processor. A batch outgrows its caches, and would otherwise wait for each game in turn."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from bidzoo.support.arrays import Array

CACHE_LINE = 64  # bytes


def prefetch(array: Array, row: int, size: int) -> None:
    """Begin to load `size` bytes from a row, which may lie past the end. In plain Python it does nothing."""


@overload(prefetch, jit_options={"_nrt": False})
def _compiled_prefetch(array, row, size):  # type: ignore[no-untyped-def]
    def prefetch(array, row, size):  # type: ignore[no-untyped-def]
        start = types.int64(array.ctypes.data) + row * array.strides[0]
        for address in range(start, start + size, CACHE_LINE):
            _prefetch_line(address)

    return prefetch


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch_line(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, *[number] * 3])
        to_read, keep_close, data = map(number, (0, 3, 1))
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(hint, [builder.inttoptr(values[0], pointer), to_read, keep_close, data])

    return types.void(address), generate
