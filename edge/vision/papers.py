"""Each source paper's own pipeline, for comparison, from the default path's kernels.

Both start from a crop of the eye, which the search provides; docs/papers.md says how each text
was read.
"""

import numpy as np

from edge.vision.cache import compile_cached
from edge.vision.conic import CIRCLE, FINEST, WAVES, Prior, fit_conic
from edge.vision.enhance import equalise, filter_reliably
from edge.vision.examine import NO_METHOD, follow_up
from edge.vision.fcm import cluster_fuzzily, crossover_shares
from edge.vision.fixed import GRID_BITS, ONE, quotient, table, wide
from edge.vision.gmm import COMPONENTS, fit_mixture, least_error_threshold
from edge.vision.histogram import (
    MAX_CLUSTERS,
    Levels,
    fill_histogram,
    gaussian_weights,
    grey_of,
    own_range,
    smooth_histogram,
)
from edge.vision.jit import Array, Record, inlined, kernel
from edge.vision.judge import SEARCHED
from edge.vision.locate import OUTPUT, PRESENCE
from edge.vision.mask import MAX_SIDE, dilate, erode, keep_largest, moments_outline, threshold
from edge.vision.networks import RAYS
from edge.vision.outline import UNCHANGED, Outline, circle, place, radius_of
from edge.vision.rays import MAX_REACH
from edge.vision.report import ARGUMENTS, report
from edge.vision.sampling import centres, sample, square_grid
from edge.vision.search import next_candidate, search
from edge.vision.segment import FCM

SIDE = MAX_SIDE
HALF_WIDTH = 3.0
"""In pupil radii: about the iris and the lids' margins."""
BINS = 128
MAX_ITERATIONS = 200
EM_ITERATIONS = 50
SIGMA = 1.5
"""Of the spatial weight, in pupil radii."""
SMOOTHING = 4
CIRCLE_FITS = 10

_GRID = square_grid(SIDE, HALF_WIDTH)
_PITCH = round(2 * HALF_WIDTH / SIDE * ONE)
_RADII = np.hypot(*np.meshgrid(centres(SIDE, HALF_WIDTH), centres(SIDE, HALF_WIDTH)))
_GAUSSIAN, _EVEN = gaussian_weights(_RADII, SIGMA), gaussian_weights(_RADII, np.inf)
_CROSSOVER, _WHOLE_WAY = crossover_shares(_RADII, SIGMA), table(np.ones_like(_RADII), ONE)
_BIT = np.uint64(1)


@inlined
def _histogram(weights: Array, clusters: int, work: Record) -> Levels:
    levels = own_range(work.patch, SIDE * SIDE, BINS)
    fill_histogram(work.patch, weights, levels, work)
    for k in range(clusters):
        work.centres[k] = quotient((4 * k + 1) * ONE, 4 * clusters + 2)
    return levels


@kernel
def _fuzzy_pupil(work: Record) -> tuple[Outline, int]:
    equalise(work.patch, SIDE, work)
    filter_reliably(work.patch, SIDE, work)
    levels = _histogram(_GAUSSIAN, MAX_CLUSTERS, work)
    cluster_fuzzily(BINS, MAX_CLUSTERS, MAX_ITERATIONS, work)
    pupil, next_up = grey_of(work.centres[0], levels), grey_of(work.centres[1], levels)
    threshold(work.patch, SIDE, pupil, next_up, _CROSSOVER, work.mask)
    keep_largest(work.mask, SIDE, work.part, work.best_part)
    return moments_outline(work.mask, SIDE, _PITCH)


@inlined
def _trace_boundary(start: Outline, work: Record) -> None:
    """Fill `work.reach` with the mask's outermost sample on each ray from a circle."""
    step = ONE // 64
    for ray in range(RAYS):
        work.reach[ray], work.doubt[ray] = -MAX_REACH, 4 * FINEST
        for reach in range(-MAX_REACH, MAX_REACH, step):
            length = start.xx * (ONE + reach) // ONE
            column = (start.x + (length * WAVES[ray] >> GRID_BITS)) // _PITCH + SIDE // 2
            row = (start.y + (length * WAVES[RAYS + ray] >> GRID_BITS)) // _PITCH + SIDE // 2
            if (
                0 <= column < SIDE
                and 0 <= row < SIDE
                and work.mask[row] >> np.uint64(column) & _BIT
            ):
                work.reach[ray] = reach + step // 2


@kernel
def _mixture_pupil(work: Record) -> tuple[Outline, int]:
    levels = _histogram(_EVEN, COMPONENTS, work)
    smooth_histogram(BINS, SMOOTHING, work)
    fit_mixture(BINS, EM_ITERATIONS, work)
    pupil, boundary, _ = least_error_threshold(BINS, work)
    threshold(
        work.patch, SIDE, grey_of(pupil, levels), grey_of(boundary, levels), _WHOLE_WAY, work.mask
    )
    keep_largest(work.mask, SIDE, work.part, work.best_part)
    for opening in (True, True, False, False, False, False, True, True):  # open, then close
        if opening:
            erode(work.mask, SIDE)
        else:
            dilate(work.mask, SIDE)
    blob, area = moments_outline(work.mask, SIDE, _PITCH)
    start = circle(blob.x, blob.y, radius_of(blob))
    _trace_boundary(start, work)
    free = Prior(UNCHANGED, 0, 0)
    return place(start, fit_conic(CIRCLE, CIRCLE_FITS, free, work)), area


@inlined
def _crop_eye(frame: Array, model: Record, work: Record) -> tuple[Outline, int]:
    """The circle that the crop is scaled to, and the logit that there is a pupil in it."""
    search(frame, model, work)
    guess, logit = next_candidate(frame, work)
    likely = follow_up(frame, guess, SEARCHED, logit, model, work).likely
    return circle(likely.x, likely.y, radius_of(likely)), min(
        logit, wide(work.locator[OUTPUT + PRESENCE])
    )


def find(frame: Array, models: Array, works: Array) -> tuple[int, ...]:
    work = works[0]
    eye, logit = _crop_eye(frame, models[0], work)
    sample(frame, eye, _GRID, work, work.patch)
    pupil, area = _fuzzy_pupil(work) if work.paper == FCM else _mixture_pupil(work)
    return report(place(eye, pupil), logit, work.paper if area and logit >= 0 else NO_METHOD)


update = compile_cached(find, ARGUMENTS)
