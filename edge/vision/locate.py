"""Locate: from a rough place and size to the likely pupil, which centres the segmentation."""

from edge.vision.contrast import normalise
from edge.vision.fixed import NET, NET_BITS, RATIO_BITS, clamp, exp2
from edge.vision.jit import Array, Record, kernel
from edge.vision.networks import LOCATOR
from edge.vision.outline import Outline, circle, place, radius_of
from edge.vision.sampling import sample, square_grid

SIDE = LOCATOR.input.width
HALF_WIDTH = 3.0
"""In radii: wide enough to show the iris and lids, which tell a pupil from other dark blobs."""
PRESENCE, RIGHT, DOWN, SIZE, STRETCH, SKEW, DOUBT = range(7)
"""The outputs: a logit; the centre in radii; log2 of the scale; the shape, as shares of the mean
axis; and log2 of the error to expect, in eighths of a radius. All but the first and the last are
multiplied by DETAIL."""
DETAIL_BITS = 2
DETAIL = 1 << DETAIL_BITS
OUTPUT = LOCATOR.output.first

_GRID = square_grid(SIDE, HALF_WIDTH)
_TO_RATIO = RATIO_BITS - NET_BITS - DETAIL_BITS
_MAX_SHAPE = round(0.6 * NET * DETAIL)
_run = LOCATOR.run


@kernel
def look(frame: Array, guess: Outline, work: Record) -> Outline:
    """Fill the locator's input from the circle of the guess's area, and return that circle."""
    view = circle(guess.x, guess.y, radius_of(guess))
    sample(frame, view, _GRID, work, work.samples)
    normalise(work.samples, SIDE, SIDE, work.locator, 0, SIDE)
    return view


@kernel
def locate(frame: Array, guess: Outline, model: Record, work: Record) -> Outline:
    """The pupil near the guess. The other outputs stay in `work.locator`, from OUTPUT on."""
    view = look(frame, guess, work)
    outputs = work.locator
    _run(model.locator, outputs)
    scale = exp2(clamp(outputs[OUTPUT + SIZE] >> DETAIL_BITS, -2 * NET, 2 * NET))
    stretch = scale * clamp(outputs[OUTPUT + STRETCH], -_MAX_SHAPE, _MAX_SHAPE) >> (
        NET_BITS + DETAIL_BITS
    )
    skew = scale * clamp(outputs[OUTPUT + SKEW], -_MAX_SHAPE, _MAX_SHAPE) >> (
        NET_BITS + DETAIL_BITS
    )
    x, y = outputs[OUTPUT + RIGHT] << _TO_RATIO, outputs[OUTPUT + DOWN] << _TO_RATIO
    return place(view, Outline(x, y, scale + stretch, skew, scale - stretch))
