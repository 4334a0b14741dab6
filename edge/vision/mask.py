"""Clean-up on a square mask up to 64 wide, held as one 64-bit word a row; bit i is column i."""

import numpy as np

from edge.vision.fixed import RATIO_BITS, bit_length, quotient, square_root, trailing_zeros, wide
from edge.vision.jit import Array, inlined, kernel
from edge.vision.lanes import LANES, bits_below, load
from edge.vision.outline import UNCHANGED, Outline, from_squares

MAX_SIDE = 64
SCRATCH = [(name, np.uint64, MAX_SIDE) for name in ("mask", "part", "best_part")]
_NONE, _BIT = np.uint64(0), np.uint64(1)


@kernel
def threshold(samples: Array, side: int, low: int, high: int, shares: Array, mask: Array) -> None:
    """Set the samples darker than their share, as a RATIO, of the way from `low` to `high`."""
    for row in range(side):
        bits = _NONE
        for column in range(0, side, LANES):
            at = row * side + column
            limit = (load(shares, at) * (high - low) >> RATIO_BITS) + low
            bits |= np.uint64(bits_below(load(samples, at), limit)) << np.uint64(column)
        mask[row] = bits


@kernel
def erode(mask: Array, side: int) -> None:
    """By a cross. Beyond the border is empty."""
    above = _NONE
    for row in range(side):
        here = mask[row]
        below = mask[row + 1] if row + 1 < side else _NONE
        mask[row] = here & here << _BIT & here >> _BIT & above & below
        above = here


@kernel
def dilate(mask: Array, side: int) -> None:
    """By a cross."""
    above, columns = _NONE, ~_NONE >> np.uint64(MAX_SIDE - side)
    for row in range(side):
        here = mask[row]
        below = mask[row + 1] if row + 1 < side else _NONE
        mask[row] = (here | here << _BIT | here >> _BIT | above | below) & columns
        above = here


@inlined
def _runs_touching(seeds: np.uint64, row: np.uint64) -> np.uint64:
    """A carry floods each run upwards from its seeds; doubling shifts flood it downwards."""
    seeds &= row
    filled, open_run = seeds | (row & ~(row + seeds)), row
    for shift in (1, 2, 4, 8, 16, 32):
        filled |= open_run & filled >> np.uint64(shift)
        open_run &= open_run >> np.uint64(shift)
    return filled


@inlined
def _count(bits: np.uint64) -> int:
    count = 0
    while bits:  # LLVM turns this into one instruction where there is one
        bits &= bits - _BIT
        count += 1
    return count


@inlined
def _take_component(mask: Array, side: int, first_row: int, part: Array) -> int:
    """Move the 4-connected component at this row's first bit from `mask` to `part`; its area."""
    for row in range(side):
        part[row] = _NONE
    area, row, seeds = 0, first_row, mask[first_row] & (_NONE - mask[first_row])
    while row < side:
        if row > first_row:
            seeds |= part[row - 1]
        if row + 1 < side:
            seeds |= part[row + 1]
        if seeds & mask[row]:
            found = _runs_touching(seeds, mask[row])
            part[row] |= found
            mask[row] ^= found
            area += _count(found)
            row += -1 if row > first_row and found & mask[row - 1] else 1
        elif part[row]:
            row += 1
        else:
            break
        seeds = _NONE
    return area


@kernel
def keep_largest(mask: Array, side: int, part: Array, best_part: Array) -> int:
    """Clear all but the largest component, and return its area."""
    largest = 0
    for row in range(side):
        while mask[row]:
            area = _take_component(mask, side, row, part)
            if area > largest:
                largest = area
                for index in range(side):
                    best_part[index] = part[index]
    if largest:
        for row in range(side):
            mask[row] = best_part[row]
    return largest


@kernel
def moments_outline(mask: Array, side: int, pitch: int) -> tuple[Outline, int]:
    """The ellipse with the mask's moments, and the mask's area, once glint holes are filled.

    Each row counts from its first bit to its last. The ellipse is relative to the square's middle,
    with samples `pitch` (a RATIO) apart.
    """
    area = x = y = xx = xy = yy = 0
    for row in range(side):
        if mask[row]:
            first, end = wide(trailing_zeros(mask[row])), bit_length(mask[row])
            length, u, v = end - first, first + end - side, 2 * row + 1 - side  # in half samples
            area += length
            x += length * u
            y += length * v
            xx += length * (3 * u * u + length * length)
            xy += length * 3 * u * v
            yy += length * (3 * v * v + 1)
    if area == 0:
        return UNCHANGED, 0
    # A squared semi-axis is four variances, which is one variance counted in half samples.
    scale = quotient(pitch * pitch << 20, 3 * area * area)
    xx, yy = (xx * area - 3 * x * x) * scale >> 20, (yy * area - 3 * y * y) * scale >> 20
    xy = (xy * area - 3 * x * y) * scale >> 20
    centre_x, centre_y = x * pitch // (2 * area), y * pitch // (2 * area)
    return from_squares(centre_x, centre_y, xx, xy, yy, square_root(xx * yy - xy * xy)), area
