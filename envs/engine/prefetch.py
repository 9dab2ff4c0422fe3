"""A hint to the processor. A batch outgrows its caches, and would otherwise wait for each game in turn."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, overload

CACHE_LINE = 64  # bytes


def prefetch(record: object, size: int) -> None:
    """Begin to load the first `size` bytes of a record. In plain Python it does nothing."""


@overload(prefetch, jit_options={"_nrt": False})
def _compiled_prefetch(record, size):  # type: ignore[no-untyped-def]
    whole = record.size

    def prefetch(record, size):  # type: ignore[no-untyped-def]
        for offset in range(0, min(size, whole), CACHE_LINE):
            _prefetch_line(record, offset)

    return prefetch


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch_line(typing: Any, record: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = cgutils.pointer_add(builder, values[0], values[1], cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        to_read, keep_close, data = map(cgutils.int32_t, (0, 3, 1))
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, to_read, keep_close, data])

    return types.void(record, offset), generate
