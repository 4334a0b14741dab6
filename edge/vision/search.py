"""Search: where in the whole frame a pupil may be, from a thumbnail."""

import numpy as np

from edge.vision.contrast import normalise
from edge.vision.fixed import NET, NET_BITS, PX, RATIO_BITS, exp2, square_root, wide
from edge.vision.jit import Array, Record, inlined, kernel
from edge.vision.lanes import LANES
from edge.vision.networks import FINDER
from edge.vision.outline import Outline, circle
from edge.vision.sampling import centres, grid, sample

LONG, SHORT = FINDER.input.width, FINDER.input.height
COLUMNS, ROWS = FINDER.output.width, FINDER.output.height
CELL = LONG // COLUMNS
SCORE, ALONG, ACROSS, SIZE = range(4)
"""A cell's outputs: a logit, the centre's offset in cells, and log2 of the radius in half cells."""
TAKEN = -(2**15)

_along, _across = np.meshgrid(centres(LONG, 1), centres(SHORT, 1))
_LANDSCAPE, _PORTRAIT = grid(_along, _across), grid(_across, _along)
_FIRST, _PITCH, _CELLS = FINDER.input.first, FINDER.input.pitch, FINDER.output.first
_run = FINDER.run


@inlined
def thumbnail_span(frame: Array) -> tuple[int, int]:
    """Half the thumbnail's sides in the frame. A very narrow frame is stretched only so far."""
    long, short = max(frame.shape[0], frame.shape[1]), min(frame.shape[0], frame.shape[1])
    return long * PX >> 1, max(short * PX >> 1, long * PX >> 2)


@kernel
def shrink(frame: Array, work: Record) -> None:
    """The thumbnail's long side follows the frame's, so a portrait frame is transposed."""
    height, width = frame.shape
    long, short = thumbnail_span(frame)
    x, y = (width - 1) * PX >> 1, (height - 1) * PX >> 1
    if width >= height:
        sample(frame, Outline(x, y, long, 0, short), _LANDSCAPE, work, work.samples)
    else:
        sample(frame, Outline(x, y, short, 0, long), _PORTRAIT, work, work.samples)
    normalise(work.samples, LONG, SHORT, work.finder, _FIRST, _PITCH)


@kernel
def search(frame: Array, model: Record, work: Record) -> None:
    """Score every cell of the frame, for `next_candidate`."""
    shrink(frame, work)
    _run(model.finder, work.finder)


@inlined
def _centre_of(cell: int, cells: Array) -> tuple[int, int]:
    """In cells from the thumbnail's middle, in NET format."""
    along = (2 * (cell % COLUMNS) + 1 - COLUMNS) * (NET >> 1) + cells[_CELLS + cell * LANES + ALONG]
    across = (2 * (cell // COLUMNS) + 1 - ROWS) * (NET >> 1) + cells[_CELLS + cell * LANES + ACROSS]
    return along, across


@kernel
def next_candidate(frame: Array, work: Record) -> tuple[Outline, int]:
    """The best place not yet taken, and its logit."""
    cells, best = work.finder, 0
    for cell in range(ROWS * COLUMNS):
        if cells[_CELLS + cell * LANES + SCORE] > cells[_CELLS + best * LANES + SCORE]:
            best = cell
    score = wide(cells[_CELLS + best * LANES + SCORE])
    along, across = _centre_of(best, cells)
    size = exp2(cells[_CELLS + best * LANES + SIZE])
    same_place = max(size >> (RATIO_BITS - NET_BITS + 2), NET // 3)  # half a radius
    for cell in range(ROWS * COLUMNS):
        other_along, other_across = _centre_of(cell, cells)
        if max(abs(other_along - along), abs(other_across - across)) <= same_place:
            cells[_CELLS + cell * LANES + SCORE] = TAKEN

    height, width = frame.shape
    long, short = thumbnail_span(frame)
    cell_long, cell_short = 2 * long // COLUMNS, 2 * short // ROWS
    dx, dy = along * cell_long >> NET_BITS, across * cell_short >> NET_BITS
    if width < height:
        dx, dy = dy, dx
    radius = square_root(cell_long * cell_short) * size >> (RATIO_BITS + 1)
    return circle(((width - 1) * PX >> 1) + dx, ((height - 1) * PX >> 1) + dy, radius), score
