"""Three Gaussians fitted to a histogram by EM, and the threshold between the darkest two.

After Yuan and Shi (2008). Densities are compared as logarithms, so none underflows.
"""

from edge.vision.fixed import LOG2_E, NET_BITS, ONE, RATIO_BITS, exp2, log2, quotient
from edge.vision.histogram import level_of
from edge.vision.jit import Record, inlined, kernel

COMPONENTS = 3
_PRECISION_BITS = 24


@inlined
def _log_density(level: int, k: int, work: Record) -> int:
    """log2 of a component's weighted density, up to a constant, in NET format."""
    distance = level - work.centres[k]
    return int(work.heights[k] - (distance * distance * work.precisions[k] >> _PRECISION_BITS))


@inlined
def _describe(k: int, mass: int, variance: int, work: Record) -> None:
    work.variances[k] = variance
    work.heights[k] = log2(mass) - (log2(variance) >> 1)
    work.precisions[k] = quotient(LOG2_E << (_PRECISION_BITS + NET_BITS - RATIO_BITS - 1), variance)


@kernel
def fit_mixture(bins: int, iterations: int, work: Record) -> None:
    """Improve `work.centres`, from equal weights and widths, on `work.counts`."""
    counts, shares, sums = work.counts, work.shares, work.sums
    narrowest = quotient(ONE, bins) ** 2 >> 1  # or a component collapses onto one bin
    for k in range(COMPONENTS):
        _describe(k, 1, (ONE // 10) ** 2, work)
    for _ in range(iterations):
        for k in range(COMPONENTS):
            sums[k], work.first_moments[k], work.second_moments[k] = 0, 0, 0
        for index in range(bins):
            if counts[index] == 0:
                continue
            level = level_of(index, bins)
            for k in range(COMPONENTS):
                shares[k] = _log_density(level, k, work)
            likeliest, together = max(shares[0], shares[1], shares[2]), 0
            for k in range(COMPONENTS):
                shares[k] = exp2(shares[k] - likeliest)
                together += shares[k]
            inverse = quotient(counts[index] << (2 * RATIO_BITS), together)
            for k in range(COMPONENTS):
                pull = shares[k] * inverse >> RATIO_BITS + 4
                sums[k] += pull
                work.first_moments[k] += pull * level
                work.second_moments[k] += pull * level * level
        for k in range(COMPONENTS):
            if sums[k] > 0:
                centre = quotient(work.first_moments[k] + (sums[k] >> 1), sums[k])
                about_centre = work.second_moments[k] - centre * (
                    2 * work.first_moments[k] - centre * sums[k]
                )
                work.centres[k] = centre
                _describe(k, sums[k], max(quotient(max(about_centre, 0), sums[k]), narrowest), work)
            else:
                _describe(k, 0, narrowest, work)


@inlined
def _darkest_two(work: Record) -> tuple[int, int]:
    centres, first, last = work.centres, 0, COMPONENTS - 1
    for k in range(COMPONENTS):
        if centres[k] < centres[first]:
            first = k
        if centres[k] >= centres[last]:
            last = k
    if first == last:
        return 0, 1
    return first, COMPONENTS - first - last


@kernel
def least_error_threshold(bins: int, work: Record) -> tuple[int, int, int]:
    """The pupil's level, the level at which the next component becomes likelier, and that one's."""
    pupil, next_up = _darkest_two(work)
    low, high = int(work.centres[pupil]), int(work.centres[next_up])
    level, step = low, quotient(ONE >> 1, bins)
    while level < high and _log_density(level, pupil, work) >= _log_density(level, next_up, work):
        level += step
    return low, min(level, high), high
