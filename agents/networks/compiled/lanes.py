"""Arithmetic on registers, each of which holds one float32 for each of `LANES` rows.

It is written as LLVM vectors, since Numba vectorises neither exp and log nor the tile of a matrix product.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, Union

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen
from numba.extending import intrinsic

LANES = 32
TILE = 8 if "+avx512f" in codegen.get_host_cpu_features() else 2
"""How many outputs of a layer are summed at once: as many as the processor's own registers hold."""

_FLOATS, _WHOLES = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)
_FRACTION_BITS, _EXPONENT_BIAS = 23, 127
_SQRT_HALF_BITS = 0x3F3504F3
_LN2_HEAD = 355 / 512  # short enough for its whole multiples to be exact

_Operand = Union["_Lanes", float]


class _Lanes:
    """A register's value while code is being generated."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    def _of(self, operand: _Operand) -> Any:
        return operand.value if isinstance(operand, _Lanes) else _FLOATS([float(operand)] * LANES)

    def emit(self, instruction: str, *operands: _Operand) -> "_Lanes":
        return _Lanes(self.builder, getattr(self.builder, instruction)(*map(self._of, operands)))

    def call(self, function: str, *others: _Operand) -> "_Lanes":
        kind = ir.FunctionType(_FLOATS, [_FLOATS] * (1 + len(others)))
        declared = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{function}.v{LANES}f32")
        return _Lanes(self.builder, self.builder.call(declared, [self.value, *map(self._of, others)]))

    def where(self, comparison: str, other: _Operand, then: _Operand, otherwise: _Operand) -> "_Lanes":
        truth = self.builder.fcmp_ordered(comparison, self.value, self._of(other))
        return _Lanes(self.builder, self.builder.select(truth, self._of(then), self._of(otherwise)))

    def __add__(self, other: _Operand) -> "_Lanes":
        return self.emit("fadd", self, other)

    def __sub__(self, other: _Operand) -> "_Lanes":
        return self.emit("fsub", self, other)

    def __mul__(self, other: _Operand) -> "_Lanes":
        return self.emit("fmul", self, other)

    def __truediv__(self, other: _Operand) -> "_Lanes":
        return self.emit("fdiv", self, other)

    def polynomial(self, coefficients: Sequence[float]) -> "_Lanes":
        """The constant term comes first."""
        *lower, highest = coefficients
        total = _Lanes(self.builder, self._of(highest))
        for coefficient in reversed(lower):
            total = total.call("fmuladd", self, coefficient)
        return total


def _wholes(number: int) -> Any:
    return _WHOLES([number] * LANES)


def _exp(x: _Lanes) -> _Lanes:
    """2 to a whole power, times a Taylor series for what is left. It is 0 where float32 runs out."""
    builder, bounded = x.builder, x.where(">", 88, 88, x.where("<", -87, 0, x))
    power = (bounded * math.log2(math.e) + 0.5).call("floor")
    left = bounded - power * _LN2_HEAD - power * (math.log(2) - _LN2_HEAD)
    exponent = builder.add(builder.fptosi(power.value, _WHOLES), _wholes(_EXPONENT_BIAS))
    scale = _Lanes(builder, builder.bitcast(builder.shl(exponent, _wholes(_FRACTION_BITS)), _FLOATS))
    return x.where("<", -87, 0, left.polynomial([1 / math.factorial(n) for n in range(8)]) * scale)


def _log(x: _Lanes) -> _Lanes:
    """A whole power of 2 is split off, to leave a number near 1 for the series of 2 artanh."""
    builder = x.builder
    bits = builder.bitcast(x.value, _WHOLES)
    power = builder.ashr(builder.sub(bits, _wholes(_SQRT_HALF_BITS)), _wholes(_FRACTION_BITS))
    rest = builder.sub(bits, builder.shl(power, _wholes(_FRACTION_BITS)))
    near_one = _Lanes(builder, builder.bitcast(rest, _FLOATS))
    ratio = (near_one - 1) / (near_one + 1)
    series = ratio * (ratio * ratio).polynomial([2 / n for n in (1, 3, 5, 7, 9)])
    log = _Lanes(builder, builder.sitofp(power, _FLOATS)).call("fmuladd", math.log(2), series)
    return x.where(">", 0, log, x.where("==", 0, -math.inf, math.nan))


def _tanh(x: _Lanes) -> _Lanes:
    grown = _exp(x * 2)
    return (grown - 1) / (grown + 1)


OPERATIONS: dict[str, Callable[[_Lanes, _Lanes], _Lanes]] = {
    "Identity": lambda x, _: x,
    "Add": lambda x, y: x + y,
    "Sub": lambda x, y: x - y,
    "Mul": lambda x, y: x * y,
    "Div": lambda x, y: x / y,
    "Min": lambda x, y: x.where(">", y, y, y.where("==", y, x, y)),  # a NaN on either side is passed on
    "Max": lambda x, y: x.where("<", y, y, y.where("==", y, x, y)),
    "Equal": lambda x, y: x.where("==", y, 1, 0),
    "Less": lambda x, y: x.where("<", y, 1, 0),
    "Greater": lambda x, y: x.where(">", y, 1, 0),
    "Neg": lambda x, _: x * -1,
    "Relu": lambda x, _: x.where("<", 0, 0, x),
    "Sign": lambda x, _: x.where(">", 0, 1, x.where("<", 0, -1, x)),
    "Abs": lambda x, _: x.call("fabs"),
    "Floor": lambda x, _: x.call("floor"),
    "Sqrt": lambda x, _: x.call("sqrt"),
    "Exp": lambda x, _: _exp(x),
    "Log": lambda x, _: _log(x),
    "Tanh": lambda x, _: _tanh(x),
}
"""By ONNX's names. An operation's number is its place here."""


def _register(builder: Any, address: Any, offset: Any) -> Any:
    return builder.gep(builder.inttoptr(address, _FLOATS.as_pointer()), [offset], source_etype=_FLOATS)


def _load(builder: Any, address: Any, offset: Any) -> _Lanes:
    return _Lanes(builder, builder.load(_register(builder, address, offset), align=4, typ=_FLOATS))


@intrinsic  # type: ignore[untyped-decorator]
def operate(typing: Any, registers: Any, operation: Any, first: Any, second: Any, target: Any) -> Any:
    """`registers` is their address, and the last three are numbers of registers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, chosen, *sources, result = values
        x, y = (_load(builder, address, source) for source in sources)
        done = builder.append_basic_block()
        switch = builder.switch(chosen, done)
        for number, function in enumerate(OPERATIONS.values()):
            switch.add_case(number, case := builder.append_basic_block())
            builder.position_at_end(case)
            builder.store(function(x, y).value, _register(builder, address, result), align=4)
            builder.branch(done)
        builder.position_at_end(done)

    return types.void(*[types.int64] * 5), generate


@intrinsic  # type: ignore[untyped-decorator]
def weigh(typing: Any, registers: Any, count: Any, weights: Any, target: Any) -> Any:
    """Write `TILE` weighted sums of the first `count` registers. `weights` is the address of count × TILE."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, inputs, table, result = values
        number, real = inputs.type, ir.FloatType()
        sums = [cgutils.alloca_once_value(builder, _FLOATS(None)) for _ in range(TILE)]
        with cgutils.for_range(builder, inputs) as loop:
            x = _load(builder, address, loop.index)
            for output, total in enumerate(sums):
                place = builder.add(builder.mul(loop.index, number(TILE)), number(output))
                stored = builder.gep(builder.inttoptr(table, real.as_pointer()), [place], source_etype=real)
                one = builder.insert_element(_FLOATS(None), builder.load(stored, typ=real), number(0))
                weight = _Lanes(builder, builder.shuffle_vector(one, one, _wholes(0)))
                builder.store(x.call("fmuladd", weight, _Lanes(builder, builder.load(total))).value, total)
        for output, total in enumerate(sums):
            register = _register(builder, address, builder.add(result, number(output)))
            builder.store(builder.load(total), register, align=4)

    return types.void(*[types.int64] * 4), generate
