"""The grey histogram that both clusterings work on, weighted by distance from the likely pupil."""

from typing import NamedTuple

import numpy as np

from edge.vision.contrast import MIN_SPAN, darkest_and_mean
from edge.vision.fixed import ONE, RATIO_BITS, quotient, table
from edge.vision.jit import Array, Record, inlined, kernel
from edge.vision.lanes import LANES, lesser, load, store
from edge.vision.mask import MAX_SIDE

MAX_BINS = 128
MAX_CLUSTERS = 5
WEIGHT = 64
"""Of a sample at the very centre."""
SCRATCH = [
    ("counts", np.int32, MAX_BINS),
    ("bins", np.uint8, MAX_SIDE**2),
    *(
        (name, np.int64, 8)
        for name in (
            "centres",
            "variances",
            "heights",
            "precisions",
            "shares",
            "sums",
            "first_moments",
            "second_moments",
        )
    ),
]


class Levels(NamedTuple):
    """Bins of equal width over a range of greys. A level is a share of that range, as a RATIO."""

    darkest: int
    span: int
    bins: int


@inlined
def level_of(index: int, bins: int) -> int:
    """Of the middle of a bin."""
    return quotient((2 * index + 1) * (ONE >> 1), bins)


@inlined
def grey_of(level: int, levels: Levels) -> int:
    return levels.darkest + (level * levels.span >> RATIO_BITS)


def gaussian_weights(radii: Array, sigma: float) -> Array:
    return table(np.exp(-0.5 * (radii / sigma) ** 2), WEIGHT)


@inlined
def own_range(samples: Array, count: int, bins: int) -> Levels:
    """From the darkest sample to as far above the mean; glints then share the last bin."""
    darkest, mean = darkest_and_mean(samples, count)
    return Levels(darkest, 2 * max(mean - darkest, MIN_SPAN), bins)


@kernel
def fill_histogram(samples: Array, weights: Array, levels: Levels, work: Record) -> None:
    """Add up the weights into `work.counts`, each in the bin of its sample."""
    counts, bins = work.counts, work.bins
    for index in range(levels.bins):
        counts[index] = 0
    gain = quotient(levels.bins << 20, levels.span)
    for i in range(0, weights.size, LANES):
        above = lesser(load(samples, i) - levels.darkest, levels.span - 1)
        store(bins, i, above * gain >> 20)
    for i in range(weights.size):
        counts[bins[i]] += weights[i]


@kernel
def smooth_histogram(bins: int, reach: int, work: Record) -> None:
    """A running mean over about 2 * reach + 1 bins, as passes of (1, 2, 1)."""
    counts = work.counts
    for _ in range(reach):
        before = counts[0]
        for index in range(bins):
            here = counts[index]
            counts[index] = (before + 2 * here + counts[min(index + 1, bins - 1)] + 2) >> 2
            before = here
