"""Edges: where 32 rays cross the pupil's boundary, to sub-pixel, and how far to trust each."""

import numpy as np

from edge.vision.contrast import MIN_SPAN
from edge.vision.fixed import NET, NET_BITS, ONE, RATIO_BITS, clamp, exp2, quotient, table
from edge.vision.jit import Array, Record, inlined, kernel
from edge.vision.lanes import LANES, Lanes, greater, lesser, load, store
from edge.vision.networks import EDGER, RAY_OVERLAP, RAY_SAMPLES, RAYS
from edge.vision.outline import Outline
from edge.vision.sampling import grid, sample

REACH, DOUBT, SEEN = range(3)
"""A ray's outputs: the edge's distance beyond the outline, in radii times DETAIL; log2 of the error
to expect, in radii; and a logit for whether the ray shows the edge of a pupil at all."""
DETAIL_BITS = 3
DETAIL = 1 << DETAIL_BITS
MAX_REACH = round(0.45 * ONE)
TURNS = 2 * np.pi * np.arange(RAYS) / RAYS
OUTPUT = EDGER.output.first
SCRATCH = [(name, np.int32, RAYS) for name in ("reach", "doubt", "seen")]

# Dense at the outline, for precision there, and sparse further off, for range.
_OUTWARD = np.array([0.02, 0.06, 0.11, 0.17, 0.24, 0.32, 0.42, 0.55])
_ALONG = 1 + np.concatenate([-_OUTWARD[::-1], _OUTWARD])
# The samples nearest the outline are averaged with two more, a third of the way to the next rays,
# so that nearly every pixel of the edge has a say and sensor noise moves the centre less.
_NEAR = 4
_FIRST_NEAR = (RAY_SAMPLES - _NEAR) // 2
_SIDE_SHARES = table(np.pad(np.full(_NEAR, 1 / 3), _FIRST_NEAR), ONE)
_POINTS = np.concatenate(
    [
        np.outer(np.exp(1j * (TURNS + side * TURNS[1] / 3)), along).ravel()
        for side, along in (
            (0, _ALONG),
            (-1, _ALONG[_FIRST_NEAR:-_FIRST_NEAR]),
            (1, _ALONG[_FIRST_NEAR:-_FIRST_NEAR]),
        )
    ]
)
_GRID = grid(_POINTS.real, _POINTS.imag)
_GAIN_BITS = 10
_run = EDGER.run
assert RAY_SAMPLES == LANES == len(_ALONG)


@inlined
def _greys_on(ray: int, samples: Array) -> Lanes:
    greys = load(samples, ray * RAY_SAMPLES)
    beside = RAYS * RAY_SAMPLES + ray * _NEAR - _FIRST_NEAR
    sides = load(samples, beside) + load(samples, beside + RAYS * _NEAR)
    return greys + ((sides - greys - greys) * load(_SIDE_SHARES, 0) >> RATIO_BITS)


@kernel
def cast_rays(
    frame: Array, outline: Outline, pupil_grey: int, iris_grey: int, work: Record
) -> None:
    """Fill the edger's input with greys on which the pupil's cluster is -1 and the next is +1."""
    sample(frame, outline, _GRID, work, work.samples)
    gain = quotient(2 * NET << _GAIN_BITS, max(iris_grey - pupil_grey, MIN_SPAN >> 1))
    for slot in range(RAYS + 2 * RAY_OVERLAP):
        greys = _greys_on((slot - RAY_OVERLAP) & (RAYS - 1), work.samples)
        level = (greys - ((pupil_grey + iris_grey) >> 1)) * gain >> _GAIN_BITS
        squashed = lesser(level, (level + 6 * NET) >> 2)  # above 2, where only glints and skin are
        store(work.edger, slot * RAY_SAMPLES, lesser(greater(squashed, -3 * NET), 4 * NET))


@kernel
def find_edges(model: Record, work: Record) -> None:
    """Fill `reach` and `doubt`, as RATIOs of the radius, and `seen`, from `cast_rays`."""
    outputs = work.edger
    _run(model.edger, outputs)
    for ray in range(RAYS):
        at = OUTPUT + ray * LANES
        reach = outputs[at + REACH] << (RATIO_BITS - NET_BITS - DETAIL_BITS)
        work.reach[ray] = clamp(reach, -MAX_REACH, MAX_REACH)
        work.doubt[ray] = exp2(min(outputs[at + DOUBT], 0))
        work.seen[ray] = outputs[at + SEEN]
