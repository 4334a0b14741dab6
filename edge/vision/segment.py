"""Segment: crop a patch at the likely pupil, cluster its greys, and outline the darkest blob."""

from typing import NamedTuple

import numpy as np

from edge.vision.enhance import equalise, filter_reliably
from edge.vision.fcm import cluster_fuzzily, crossover_shares
from edge.vision.fixed import ONE, RATIO_BITS, quotient
from edge.vision.gmm import fit_mixture, least_error_threshold
from edge.vision.histogram import (
    fill_histogram,
    gaussian_weights,
    grey_of,
    own_range,
    smooth_histogram,
)
from edge.vision.jit import Array, Record, kernel
from edge.vision.mask import dilate, erode, keep_largest, moments_outline, threshold
from edge.vision.outline import Outline
from edge.vision.sampling import centres, sample, square_grid

FCM, GMM = 1, 2
SIDE = 16
HALF_WIDTH = 1.8
"""In radii. The patch is warped with the likely pupil, which is then a circle at its middle."""
BINS = 16
CLUSTERS = 3
"""The pupil, the iris, and whatever is brighter."""
FCM_ITERATIONS = 4
GMM_ITERATIONS = 6
HISTOGRAM_SIGMA = 0.9
"""In radii: the pupil then holds about half of the histogram."""
MEMBERSHIP_SIGMA = 0.7
"""In radii: lashes two radii out must be as dark as the pupil itself to join it."""

_FIRST_CENTRES = (ONE // 16, ONE * 7 // 16, ONE * 13 // 16)
_GRID = square_grid(SIDE, HALF_WIDTH)
_PITCH = round(2 * HALF_WIDTH / SIDE * ONE)
_RADII = np.hypot(*np.meshgrid(centres(SIDE, HALF_WIDTH), centres(SIDE, HALF_WIDTH)))
_WEIGHTS = np.stack([gaussian_weights(_RADII, sigma) for sigma in (np.inf, HISTOGRAM_SIGMA)])
_SHARES = np.stack([crossover_shares(_RADII, sigma) for sigma in (np.inf, MEMBERSHIP_SIGMA)])


class Segment(NamedTuple):
    outline: Outline
    """Relative to the likely pupil."""
    pupil_grey: int
    iris_grey: int
    solidity: int
    """The share of the outline that the cluster fills, as a RATIO; 0 when there is no blob."""


@kernel
def crop(frame: Array, likely: Outline, work: Record) -> None:
    sample(frame, likely, _GRID, work, work.patch)
    if work.adaptive_filter:
        filter_reliably(work.patch, SIDE, work)


@kernel
def _cluster(patch: Array, method: int, work: Record) -> tuple[int, int, int]:
    """The pupil's grey, the next cluster's, and the grey twice as far up as the threshold."""
    levels = own_range(patch, SIDE * SIDE, BINS)
    fill_histogram(patch, _WEIGHTS[int(work.spatial_weight)], levels, work)
    work.centres[0], work.centres[1], work.centres[2] = _FIRST_CENTRES
    if method == FCM:
        cluster_fuzzily(BINS, CLUSTERS, FCM_ITERATIONS, work)
        low, high = work.centres[0], work.centres[1]
        mirrored = high  # the memberships cross half way
    else:
        smooth_histogram(BINS, 1, work)
        fit_mixture(BINS, GMM_ITERATIONS, work)
        low, middle, high = least_error_threshold(BINS, work)
        mirrored = 2 * middle - low
    work.darkest, work.span = levels.darkest, levels.span
    work.threshold = grey_of((low + mirrored) >> 1, levels)
    return grey_of(low, levels), grey_of(high, levels), grey_of(mirrored, levels)


@kernel
def segment(method: int, work: Record) -> Segment:
    """Of the patch that `crop` left."""
    patch = work.patch[: SIDE * SIDE]
    pupil, iris, high = _cluster(patch, method, work)
    low = pupil
    if work.clahe:  # on a copy, as the rays need the frame's own greys
        patch = work.samples[: SIDE * SIDE]
        for i in range(SIDE * SIDE):
            patch[i] = work.patch[i]
        equalise(patch, SIDE, work)
        low, _, high = _cluster(patch, method, work)
    threshold(patch, SIDE, low, high, _SHARES[int(work.spatial_weight)], work.mask)
    erode(work.mask, SIDE)
    dilate(work.mask, SIDE)
    filled = keep_largest(work.mask, SIDE, work.part, work.best_part)
    outline, area = moments_outline(work.mask, SIDE, _PITCH)
    return Segment(outline, pupil, iris, quotient(filled << RATIO_BITS, area))
