"""Fit: a reweighted least-squares ellipse, or circle, through the edges on the rays.

Relative to the outline that the rays were cast on, an edge at distance p and angle t obeys
    p**2 - 1 = a + b p cos t + c p sin t + d p**2 cos 2t + e p**2 sin 2t,
which is linear in the five terms. Without the last two it is the algebraic circle fit.
"""

from typing import NamedTuple

import numpy as np

from edge.vision.fixed import GRID, GRID_BITS, ONE, RATIO_BITS, clamp, quotient, square_root, table
from edge.vision.jit import Array, Record, inlined, kernel
from edge.vision.lanes import LANES, lesser, load, splat, store, total
from edge.vision.networks import RAYS
from edge.vision.outline import Outline, from_squares
from edge.vision.rays import TURNS

CIRCLE, ELLIPSE = 3, 5
"""The number of terms."""
FULL_WEIGHT = 1 << 10
FINEST = round(0.007 * ONE)
"""No edge is trusted beyond this share of the radius: real pupils are not quite ellipses."""
SHARED_DOUBT = 12
"""Rays under one lid or glint all err the same way, so a doubt d counts as d + 12 d**2."""
SCRATCH = [
    ("basis", np.int32, (ELLIPSE + 1) * RAYS),
    ("weights", np.int32, RAYS),
    ("misses", np.int32, RAYS),
    ("normal", np.int64, (ELLIPSE + 3, 8)),
    ("terms", np.int64, 8),
    ("expected_terms", np.int64, 8),
]

WAVES = table([np.cos(TURNS), np.sin(TURNS), np.cos(2 * TURNS), np.sin(2 * TURNS)], GRID)
_TARGET = ELLIPSE * RAYS
_SUM_BITS = 8
"""Dropped from each weight times basis, so that 32 products fit a lane."""
_PIVOT_BITS = 16
_MAX_TERM = ONE * 3 // 2
_MAX_SHAPE_TERM = ONE * 6 // 10


class Prior(NamedTuple):
    """A relative outline that the fit is pulled towards, by the weight of so much of a ray."""

    outline: Outline
    centre_pull: int
    shape_pull: int


@inlined
def _fill_basis(work: Record) -> None:
    basis = work.basis
    for i in range(0, RAYS, LANES):
        distance = load(work.reach, i) + ONE
        square = distance * distance >> RATIO_BITS
        store(basis, i, splat(GRID))
        for wave in range(ELLIPSE - 1):
            power = distance if wave < 2 else square
            store(
                basis,
                (wave + 1) * RAYS + i,
                (power * load(WAVES, wave * RAYS + i) + ONE // 2) >> RATIO_BITS,
            )
        store(basis, _TARGET + i, square - ONE)


@inlined
def _weigh(work: Record) -> None:
    """Cauchy weights: a ray counts less as its doubt, or its miss of the last fit, grows."""
    for i in range(0, RAYS, LANES):
        doubt, miss = load(work.doubt, i), load(work.misses, i)
        doubt = lesser(doubt + (doubt * doubt * SHARED_DOUBT >> RATIO_BITS), ONE)
        variance = doubt * doubt + (miss * miss >> 1) + FINEST * FINEST
        store(work.weights, i, FULL_WEIGHT * FINEST * FINEST // variance)


@inlined
def _accumulate(count: int, prior: Prior, work: Record) -> None:
    """The upper triangle of the normal equations, with their right side in column ELLIPSE."""
    basis, normal = work.basis, work.normal
    for row in range(count):
        first = load(work.weights, 0) * load(basis, row * RAYS) >> _SUM_BITS
        second = load(work.weights, LANES) * load(basis, row * RAYS + LANES) >> _SUM_BITS
        for column in range(row, ELLIPSE + 1):
            products = first * load(basis, column * RAYS) + second * load(
                basis, column * RAYS + LANES
            )
            normal[row, column] = total(products >> 2)
        pull = (prior.centre_pull if row in (1, 2) else prior.shape_pull) << (
            2 * GRID_BITS - _SUM_BITS - 2
        )
        normal[row, row] += pull
        normal[row, ELLIPSE] += pull * work.expected_terms[row] >> GRID_BITS


@inlined
def _solve(count: int, work: Record) -> None:
    normal, terms = work.normal, work.terms
    for pivot in range(count):
        normal[pivot, pivot] = max(normal[pivot, pivot], GRID)
        for row in range(pivot + 1, count):
            factor = (normal[pivot, row] << _PIVOT_BITS) // normal[pivot, pivot]
            factor = clamp(factor, -(1 << _PIVOT_BITS + 4), 1 << _PIVOT_BITS + 4)
            for column in range(row, ELLIPSE + 1):
                normal[row, column] -= factor * normal[pivot, column] >> _PIVOT_BITS
    for row in range(count - 1, -1, -1):
        rest = normal[row, ELLIPSE] << GRID_BITS
        for column in range(row + 1, count):
            rest -= normal[row, column] * terms[column]
        limit = _MAX_TERM if row < CIRCLE else _MAX_SHAPE_TERM
        terms[row] = clamp((rest + (normal[row, row] >> 1)) // normal[row, row], -limit, limit)


@inlined
def _measure_misses(count: int, work: Record) -> None:
    """How far each edge lies outside the fit, in radii."""
    for i in range(0, RAYS, LANES):
        fitted = splat(0)
        for term in range(count):
            fitted += load(work.basis, term * RAYS + i) * work.terms[term]
        store(work.misses, i, (load(work.basis, _TARGET + i) - (fitted >> GRID_BITS)) >> 1)


@inlined
def _outline_of(terms: Array) -> Outline:
    xx, xy, yy = ONE - terms[3], -terms[4], ONE + terms[3]
    area = xx * yy - xy * xy
    x = (yy * terms[1] - xy * terms[2]) * (ONE >> 1) // area
    y = (xx * terms[2] - xy * terms[1]) * (ONE >> 1) // area
    size = max(ONE + terms[0] + ((terms[1] * x + terms[2] * y) >> (RATIO_BITS + 1)), ONE >> 4)
    scale = quotient(size << (2 * RATIO_BITS + 4), area)
    return from_squares(
        x, y, yy * scale >> 4, -xy * scale >> 4, xx * scale >> 4, scale * square_root(area) >> 4
    )


@kernel
def fit_conic(count: int, rounds: int, prior: Prior, work: Record) -> Outline:
    """The relative outline through `work.reach`. Leaves the last weights and misses in `work`."""
    expected, towards = work.expected_terms, prior.outline
    expected[0] = (
        towards.xx
        + towards.yy
        - 2 * ONE
        - ((towards.x * towards.x + towards.y * towards.y) >> RATIO_BITS)
    )
    expected[1], expected[2] = 2 * towards.x, 2 * towards.y
    expected[3], expected[4] = towards.xx - towards.yy, 2 * towards.xy
    for term in range(ELLIPSE):
        expected[term], work.terms[term] = clamp(expected[term], -_MAX_TERM, _MAX_TERM), 0
    for i in range(0, RAYS, LANES):
        store(work.misses, i, splat(0))
    _fill_basis(work)
    for _ in range(rounds):
        _weigh(work)
        _accumulate(count, prior, work)
        _solve(count, work)
        _measure_misses(count, work)
    return _outline_of(work.terms)
