"""Fuzzy c-means with m = 2 on a histogram: equations 10 and 11 of Bai, Wang and Wang (2021).

The cost is that of a few dozen bins, however many pixels they hold.
"""

import numpy as np

from edge.vision.fixed import ONE, RATIO_BITS, quotient, table
from edge.vision.jit import Array, Record, kernel

_STEP_BITS = 3
"""Distances are rounded to 1/512 of the range to index the table."""
_NEARNESS = table(1 / (np.arange(-512, 513) ** 2 + 1), 2**26, np.int32)
SETTLED = ONE >> 10
"""A change of the centres that no longer matters."""


@kernel
def cluster_fuzzily(bins: int, clusters: int, iterations: int, work: Record) -> int:
    """Improve `work.centres`, darkest first, on `work.counts`. Returns the iterations used."""
    counts, centres, nearness = work.counts, work.centres, work.shares
    sums, moments = work.sums, work.first_moments
    width = quotient(ONE, bins)
    for iteration in range(iterations):
        for k in range(clusters):
            sums[k], moments[k] = 0, 0
        for index in range(bins):
            if counts[index] == 0:
                continue
            level, together = index * width + (width >> 1), 0
            for k in range(clusters):
                nearness[k] = _NEARNESS[np.uint64((level - centres[k] + ONE + 4) >> _STEP_BITS)]
                together += nearness[k]
            inverse = quotient(1 << 40, together)
            for k in range(clusters):
                membership = nearness[k] * inverse >> (40 - RATIO_BITS)
                pull = counts[index] * membership * membership >> RATIO_BITS
                sums[k] += pull
                moments[k] += pull * level
        change = 0
        for k in range(clusters):
            if sums[k] > 0:
                centre = quotient(moments[k] + (sums[k] >> 1), sums[k])
                change = max(change, abs(centre - centres[k]))
                centres[k] = centre
        if change <= SETTLED:
            return iteration + 1
    return iterations


def crossover_shares(radii: Array, sigma: float) -> Array:
    """How far from the pupil's centre to the next one a grey may lie and still count as pupil.

    Equation 3 multiplies the squared distance to the pupil's centre by W, a reciprocal Gaussian of
    position. The two memberships then cross at 1 / (1 + sqrt W) of the way. W is scaled to be 1 on
    the expected outline, where it must not move the edge.
    """
    return table(1 / (1 + np.exp((radii**2 - 1) / (4 * sigma**2))), ONE)
