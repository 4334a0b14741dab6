"""The only reader of the frame: bilinear samples on a grid laid over an outline.

Every later stage works on these samples, so its cost does not depend on the frame's size.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from edge.vision.fixed import GREY_BITS, GRID, GRID_BITS, PX, PX_BITS, table
from edge.vision.jit import Array, Record, inlined, kernel
from edge.vision.lanes import LANES, check_index, greater, lesser, load, store
from edge.vision.outline import Outline

BATCH = 512
"""Points fetched in one run of loads, so that their cache misses overlap."""
SCRATCH = [
    *((name, np.uint16, BATCH) for name in ("column", "row", "across", "down")),
    ("corners", np.uint32, BATCH),
]


def grid(u: Array, v: Array) -> Array:
    """Points in units of an outline, laid out for `sample`: all of u, then all of v."""
    assert u.size % LANES == 0
    return table([u, v], GRID)


def centres(count: int, half_width: float) -> Array:
    """Of `count` equal cells that span -half_width to half_width."""
    return (np.arange(count) * 2 + 1 - count) / count * half_width


def square_grid(side: int, half_width: float) -> Array:
    return grid(*np.meshgrid(centres(side, half_width), centres(side, half_width)))


@intrinsic
def _adjacent_pairs(_typing: Any, frame: Any, _row: Any, _column: Any) -> Any:
    """A pixel with its right neighbour, and the two below, from a frame with contiguous rows."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        fields, row, column = context.make_array(frame)(context, builder, args[0]), args[1], args[2]
        for axis, index in enumerate((row, column)):
            further = builder.add(index, index.type(1))
            check_index(context, builder, further, builder.extract_value(fields.shape, axis))
        pitch = builder.extract_value(fields.strides, 0)
        upper = builder.gep(fields.data, [builder.add(builder.mul(row, pitch), column)])
        pairs = [
            builder.load(builder.bitcast(start, ir.IntType(16).as_pointer()), align=1)
            for start in (upper, builder.gep(upper, [pitch]))
        ]
        return context.make_tuple(builder, signature.return_type, pairs)

    both = types.UniTuple(types.uint16, 2)  # type: ignore[no-untyped-call]
    return both(frame, types.intp, types.intp), build


adjacent_pairs: Any = _adjacent_pairs


@inlined
def _aim(
    frame: Array, outline: Outline, points: Array, first: int, count: int, work: Record
) -> None:
    """Points beyond the border take its value."""
    right, bottom = (frame.shape[1] - 1) * PX - 1, (frame.shape[0] - 1) * PX - 1
    for i in range(0, count, LANES):
        u, v = load(points, first + i), load(points, (points.size >> 1) + first + i)
        x = lesser(greater(((u * outline.xx + v * outline.xy) >> GRID_BITS) + outline.x, 0), right)
        y = lesser(greater(((u * outline.xy + v * outline.yy) >> GRID_BITS) + outline.y, 0), bottom)
        store(work.column, i, x >> PX_BITS)
        store(work.row, i, y >> PX_BITS)
        store(work.across, i, x & (PX - 1))
        store(work.down, i, y & (PX - 1))


@inlined
def _fetch(frame: Array, count: int, work: Record) -> None:
    if frame.strides[1] == 1:
        for i in range(count):
            upper, lower = adjacent_pairs(frame, work.row[i], work.column[i])
            work.corners[i] = upper | lower << 16
    else:
        for i in range(count):
            row, column = work.row[i], work.column[i]
            upper = frame[row, column] | frame[row, column + 1] << 8
            lower = frame[row + 1, column] | frame[row + 1, column + 1] << 8
            work.corners[i] = upper | lower << 16


@inlined
def _blend(first: int, count: int, work: Record, samples: Array) -> None:
    surplus_bits = 2 * PX_BITS - GREY_BITS
    for i in range(0, count, LANES):
        upper, lower = load(work.corners, i) & 0xFFFF, load(work.corners, i) >> 16 & 0xFFFF
        across, down = load(work.across, i) & (PX - 1), load(work.down, i) & (PX - 1)
        left = (upper & 255) * (PX - down) + (lower & 255) * down
        right = (upper >> 8) * (PX - down) + (lower >> 8) * down
        blended = (left << PX_BITS) + (right - left) * across
        store(samples, first + i, (blended + (1 << surplus_bits - 1)) >> surplus_bits)


@kernel
def sample(frame: Array, outline: Outline, points: Array, work: Record, samples: Array) -> None:
    """Fill `samples`, in GREY format, from a `grid` of points on the outline."""
    for first in range(0, points.size >> 1, BATCH):
        count = min(BATCH, (points.size >> 1) - first)
        _aim(frame, outline, points, first, count, work)
        _fetch(frame, count, work)
        _blend(first, count, work, samples)
