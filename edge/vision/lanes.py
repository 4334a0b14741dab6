"""Sixteen 32-bit integers that kernels add, multiply and compare at once.

numba widens all arithmetic to 64 bits, which mostly defeats the auto-vectoriser. Lanes are plain
LLVM vectors, so one source becomes NEON on a Pi and SSE or AVX on a PC, with the same results.
They take + - * // >> << and &, with other lanes or with an integer.
"""

# numba's extension interface is largely untyped.
# mypy: disable-error-code="no-untyped-call, attr-defined"

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
Lanes: TypeAlias = Any
WORD = ir.IntType(32)
VECTOR = ir.VectorType(WORD, LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, VECTOR)


def pick(builder: Any, vector: Any, indices: list[int]) -> Any:
    """IR for the vector of these elements."""
    return builder.shuffle_vector(vector, vector, ir.VectorType(WORD, len(indices))(indices))


def repeat(builder: Any, scalar: Any) -> Any:
    """IR for a word in every lane."""
    return pick(builder, builder.insert_element(VECTOR(ir.Undefined), scalar, WORD(0)), [0] * LANES)


def check_index(context: Any, builder: Any, index: Any, length: Any) -> None:
    """IR that honours NUMBA_BOUNDSCHECK, as ordinary indexing does."""
    if config.BOUNDSCHECK:
        cgutils.do_boundscheck(context, builder, index, length)


def address(context: Any, builder: Any, array_type: Any, array: Any, start: Any, item: Any) -> Any:
    """IR for a pointer to a vector of an array's elements, from the flat index `start`."""
    fields = context.make_array(array_type)(context, builder, array)
    for index in (start, builder.add(start, start.type(item.count - 1))):
        check_index(context, builder, index, fields.nitems)
    return builder.bitcast(builder.gep(fields.data, [start]), item.as_pointer())


def _stored_type(array_type: Any) -> Any:
    assert array_type.layout == "C" and array_type.dtype.bitwidth <= WORD.width
    return ir.VectorType(ir.IntType(array_type.dtype.bitwidth), LANES)


@intrinsic
def _load(_typing: Any, array: Any, _start: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        stored = _stored_type(array)
        vector = builder.load(address(context, builder, array, args[0], args[1], stored), align=1)
        if stored == VECTOR:
            return vector
        return (builder.sext if array.dtype.signed else builder.zext)(vector, VECTOR)

    return _lanes(array, types.intp), build


@intrinsic
def _store(_typing: Any, array: Any, _start: Any, _values: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        stored = _stored_type(array)
        vector = args[2] if stored == VECTOR else builder.trunc(args[2], stored)
        builder.store(vector, address(context, builder, array, args[0], args[1], stored), align=1)

    return types.void(array, types.intp, _lanes), build


@intrinsic
def _splat(_typing: Any, _value: Any) -> Any:
    return _lanes(types.int32), lambda _context, builder, _signature, args: repeat(builder, args[0])


def _binary(function: Any, emit: Callable[[Any, Any, Any], Any], result: Any = _lanes) -> None:
    @type_callable(function)
    def _type(_context: Any) -> Any:
        def typer(left: Any, right: Any) -> Any:
            fits = all(side == _lanes or isinstance(side, types.Integer) for side in (left, right))
            return result if fits and _lanes in (left, right) else None

        return typer

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = (
            value
            if kind == _lanes
            else repeat(builder, context.cast(builder, value, kind, types.int32))
            for kind, value in zip(signature.args, args, strict=True)
        )
        return emit(builder, left, right)

    for sides in ((_lanes, _lanes), (_lanes, types.Integer), (types.Integer, _lanes)):
        lower_builtin(function, *sides)(build)


def _reduction(name: str) -> Any:
    def reduce(_typing: Any, _values: Any) -> Any:
        def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            function = cgutils.get_or_insert_function(
                builder.module,
                ir.FunctionType(WORD, [VECTOR]),
                f"llvm.vector.reduce.{name}.v{LANES}i32",
            )
            return builder.sext(builder.call(function, args), ir.IntType(64))

        return types.int64(_lanes), build

    return intrinsic(reduce)


def choose(builder: Any, comparison: str, left: Any, right: Any) -> Any:
    """IR for `left` in the lanes where the comparison holds, and `right` elsewhere."""
    return builder.select(builder.icmp_signed(comparison, left, right), left, right)


def lesser(left: Lanes, right: Lanes) -> Lanes:
    """The smaller in each lane."""


def greater(left: Lanes, right: Lanes) -> Lanes:
    """The larger in each lane."""


def bits_below(left: Lanes, right: Lanes) -> Any:
    """An integer with bit i set where lane i of `left` is below that of `right`."""


def _pack_below(builder: Any, left: Any, right: Any) -> Any:
    bits = builder.bitcast(builder.icmp_signed("<", left, right), ir.IntType(LANES))
    return builder.zext(bits, ir.IntType(64))


for _operator, _instruction in (
    (operator.add, ir.IRBuilder.add),
    (operator.iadd, ir.IRBuilder.add),
    (operator.sub, ir.IRBuilder.sub),
    (operator.mul, ir.IRBuilder.mul),
    (operator.floordiv, ir.IRBuilder.udiv),  # neither side may be negative
    (operator.rshift, ir.IRBuilder.ashr),
    (operator.lshift, ir.IRBuilder.shl),
    (operator.and_, ir.IRBuilder.and_),
):
    _binary(_operator, _instruction)
_binary(lesser, lambda builder, left, right: choose(builder, "<", left, right))
_binary(greater, lambda builder, left, right: choose(builder, ">", left, right))
_binary(bits_below, _pack_below, types.int64)

load: Any = _load
"""load(array, start): the elements from that flat index, widened."""
store: Any = _store
"""store(array, start, lanes): cut to the array's width."""
splat: Any = _splat
"""splat(integer): the same in every lane."""
total = _reduction("add")
smallest = _reduction("smin")
largest = _reduction("smax")
