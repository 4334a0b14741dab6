"""Judge: the odds that a fitted outline is the pupil, from how well the stages agree on it."""

from typing import NamedTuple

import numpy as np

from edge.vision import locate
from edge.vision.conic import WAVES
from edge.vision.fixed import (
    GRID_BITS,
    NET,
    NET_BITS,
    ONE,
    PX,
    RATIO_BITS,
    clamp,
    log2,
    quotient,
    wide,
)
from edge.vision.jit import Array, Record, inlined, kernel
from edge.vision.lanes import LANES, greater, lesser, load, splat, total
from edge.vision.networks import JUDGE, RAYS
from edge.vision.outline import Outline, axes_of, radius_of, relative, reshaping_of, shift_of
from edge.vision.segment import GMM, Segment

CARRIED, LOCATED, SEARCHED = range(3)
"""Where the likely pupil came from: the last frame, the locator, or a search and the locator."""

EVIDENCE = np.dtype(
    [
        (name, np.int16)
        for name in (
            *("located", "searched", "search_logit", "presence", "locator_doubt", "locator_step"),
            *("shift", "reshaping", "blob_shift", "blob_reshaping", "last_step"),
            *("weight", "seen", "seen_logit", "support", "miss", "worst_miss", "lopsidedness"),
            *("centre_certainty", "shape_certainty", "doubt"),
            *("solidity", "contrast", "fallback", "size", "roundness", "margin"),
        )
    ]
)
"""The judge's inputs, in NET format and each roughly within -4 to 4."""
_CLOSE_MISS = ONE // 16
_FAR_MISS = ONE // 4
_INPUTS, _OUTPUT = EVIDENCE.itemsize // 2, JUDGE.output.first
_run = JUDGE.run


class Lead(NamedTuple):
    """A likely pupil, and how it was come by."""

    likely: Outline
    source: int
    search_logit: int
    locator_step: int
    """The size of the locator's last correction, in radii."""


@inlined
def _log_radii(length: int) -> int:
    """A small RATIO on a logarithmic scale that is zero at about a tenth."""
    return min(log2(abs(length) + (ONE >> 6)) - 9 * NET, 4 * NET)


@inlined
def _note_lead(lead: Lead, fitted: Outline, work: Record, evidence: Record) -> None:
    located = int(lead.source != CARRIED)
    change = relative(lead.likely, fitted)
    evidence.located = located * NET
    evidence.searched = int(lead.source == SEARCHED) * NET
    evidence.search_logit = lead.search_logit >> 2
    evidence.presence = located * work.locator[locate.OUTPUT + locate.PRESENCE] >> 2
    evidence.locator_doubt = located * work.locator[locate.OUTPUT + locate.DOUBT]
    evidence.locator_step = located * _log_radii(lead.locator_step)
    evidence.shift = located * _log_radii(shift_of(change))
    evidence.reshaping = _log_radii(reshaping_of(change))


@inlined
def _note_rays(work: Record, evidence: Record) -> None:
    weight = seen = logit = support = miss = worst = doubt = right = down = splat(0)
    for i in range(0, RAYS, LANES):
        weights, misses = load(work.weights, i), load(work.misses, i)
        misses = lesser(greater(misses, 0 - misses), _FAR_MISS)
        belief = lesser(greater((load(work.seen, i) >> 2) + NET // 2, 0), NET)  # a rough logistic
        weight = weight + weights
        seen = seen + belief
        logit = logit + load(work.seen, i)
        support = support + belief * greater(_CLOSE_MISS - misses, 0)
        miss = miss + weights * misses
        worst = worst + belief * misses
        doubt = doubt + lesser(load(work.doubt, i), _FAR_MISS)
        right = right + weights * load(WAVES, i)
        down = down + weights * load(WAVES, RAYS + i)
    weights_sum = total(weight)
    evidence.weight = log2(weights_sum) - 12 * NET
    evidence.seen = total(seen) * 4 // RAYS - 2 * NET
    evidence.seen_logit = total(logit) // (2 * RAYS)
    evidence.support = total(support) * 4 // (RAYS * _CLOSE_MISS) - 2 * NET
    evidence.miss = _log_radii(quotient(4 * total(miss), weights_sum))
    evidence.worst_miss = _log_radii(quotient(4 * total(worst), total(seen)))
    evidence.doubt = _log_radii(total(doubt) // RAYS)
    evidence.lopsidedness = quotient(abs(total(right)) + abs(total(down)), weights_sum) >> (
        GRID_BITS - NET_BITS - 2
    )
    evidence.centre_certainty = log2(min(work.normal[1, 1], work.normal[2, 2])) - 21 * NET
    evidence.shape_certainty = log2(min(work.normal[3, 3], work.normal[4, 4])) - 21 * NET


@inlined
def _note_outline(frame: Array, fitted: Outline, evidence: Record) -> None:
    radius = radius_of(fitted)
    major, minor, _ = axes_of(fitted)
    margin = min(fitted.x, fitted.y, frame.shape[1] * PX - fitted.x, frame.shape[0] * PX - fitted.y)
    evidence.size = min(log2(radius) - log2(8 * PX), NET)  # only smallness limits precision
    evidence.roundness = quotient(4 * NET * max(minor, 0), major) - 3 * NET
    evidence.margin = clamp(
        quotient(2 * NET * max(margin + radius, 0), radius) - 4 * NET, -4 * NET, 0
    )


@kernel
def judge(
    frame: Array,
    lead: Lead,
    blob: Segment,
    method: int,
    last_step: Outline,
    fitted: Outline,
    model: Record,
    work: Record,
) -> int:
    """The logit, in NET format, given the rays and the fit that `work` still holds."""
    evidence = work.judge[:_INPUTS].view(EVIDENCE)[0]
    _note_lead(lead, fitted, work, evidence)
    _note_rays(work, evidence)
    _note_outline(frame, fitted, evidence)
    evidence.blob_shift = _log_radii(shift_of(blob.outline))
    evidence.blob_reshaping = _log_radii(reshaping_of(blob.outline))
    evidence.last_step = _log_radii(shift_of(last_step) + reshaping_of(last_step))
    evidence.solidity = (blob.solidity - ONE) >> (RATIO_BITS - NET_BITS - 3)
    evidence.contrast = min(log2(blob.iris_grey - blob.pupil_grey) - 8 * NET, NET)
    evidence.fallback = int(method == GMM) * NET
    _run(model.judge, work.judge)
    return wide(work.judge[_OUTPUT])
