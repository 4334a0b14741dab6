"""One look at one place: locate, segment, find edges, fit and judge."""

from typing import NamedTuple

from edge.vision.conic import CIRCLE, ELLIPSE, FINEST, FULL_WEIGHT, Prior, fit_conic
from edge.vision.fixed import NET, ONE, PX, exp2, quotient
from edge.vision.jit import Array, Record, inlined, kernel
from edge.vision.judge import CARRIED, Lead, judge
from edge.vision.locate import DOUBT, OUTPUT, PRESENCE, locate
from edge.vision.outline import (
    UNCHANGED,
    Outline,
    axes_of,
    circle,
    place,
    radius_of,
    relative,
    reshaping_of,
    restore,
    shift_of,
)
from edge.vision.rays import cast_rays, find_edges
from edge.vision.segment import FCM, GMM, Segment, crop, segment

NO_METHOD = 0
HOPELESS = -32 * NET
"""The logit of a place with no pupil at all."""
GOOD = 2 * NET
"""The logit, about 88%, above which nothing else is tried."""
ABSENT = -3 * NET
"""The locator's logit, about 5%, below which a place is not worth segmenting."""
LOCATOR_PASSES = 3
LOCATOR_SETTLED = round(0.3 * ONE)
"""Radii. From this close, another pass improves little."""
RAY_PASSES = 2
RAYS_SETTLED = round(0.18 * ONE)
"""Radii. After a smaller correction than this, casting the rays again gains nothing."""
BLOB_PRECISION = round(0.1 * ONE)
"""Radii. A blob this close to the prediction only confirms it; moving the rays would add jitter."""
FIT_ROUNDS = 2
FALLBACK_HANDICAP = NET // 2
"""The better of two tries looks better than it is, so the second must win by a margin."""
LOCATOR_PULL = FULL_WEIGHT // 2
"""The locator's ellipse weighs half as much as one ray of the same doubt."""
CARRIED_PULL = FULL_WEIGHT // 128
"""Of the last frame's shape: it tells only when most of the edge is hidden, so there is no lag."""
MIN_RADIUS = PX * 3 // 2
"""Anything smaller is a speck, whose outline cannot be told."""
MAX_ELONGATION = 5
"""Of a pupil seen from 78 degrees aside. Anything thinner is a lash line."""


class Finding(NamedTuple):
    outline: Outline
    logit: int
    method: int
    blob: Segment
    """With its outline relative to `outline`."""


@inlined
def nothing(at: Outline) -> Finding:
    return Finding(at, HOPELESS, NO_METHOD, Segment(UNCHANGED, 0, 0, 0))


@kernel
def follow_up(
    frame: Array, guess: Outline, source: int, search_logit: int, model: Record, work: Record
) -> Lead:
    """Run the locator from the guess until it settles, or sees nothing."""
    likely, step = guess, 0
    for _ in range(LOCATOR_PASSES):
        view = circle(likely.x, likely.y, radius_of(likely))
        likely = locate(frame, view, model, work)
        change = relative(view, circle(likely.x, likely.y, radius_of(likely)))
        step = shift_of(change) + reshaping_of(change)
        if step < LOCATOR_SETTLED or work.locator[OUTPUT + PRESENCE] < 2 * ABSENT:
            break
    return Lead(likely, source, search_logit, step)


@inlined
def _first_outline(lead: Lead, blob: Outline, work: Record) -> Outline:
    """The blob, corrected for what a lid or a glint has bitten out of it."""
    if lead.source == CARRIED:  # about as much as in the last frame
        bite = restore(work.last_blob)
        x, y = blob.x - bite.x, blob.y - bite.y
    else:  # the locator's ellipse has no bite, so meet it half way
        bite = UNCHANGED
        x, y = blob.x >> 1, blob.y >> 1
    xx, xy, yy = (blob.xx - bite.xx) >> 1, (blob.xy - bite.xy) >> 1, (blob.yy - bite.yy) >> 1
    outline, predicted = (
        place(lead.likely, Outline(x, y, ONE + xx, xy, ONE + yy)),
        restore(work.predicted),
    )
    change = relative(predicted, outline)
    confirmed = work.tracking and max(shift_of(change), reshaping_of(change)) < BLOB_PRECISION
    return predicted if confirmed else outline


@inlined
def _prior(lead: Lead, outline: Outline, work: Record) -> Prior:
    expected = relative(outline, lead.likely)
    if lead.source == CARRIED:
        return Prior(Outline(0, 0, expected.xx, expected.xy, expected.yy), 1, CARRIED_PULL)
    doubt = exp2(work.locator[OUTPUT + DOUBT] - 3 * NET)
    pull = quotient(LOCATOR_PULL * FINEST * FINEST, doubt * doubt + FINEST * FINEST) + 1
    return Prior(expected, pull, pull)


@inlined
def _possible(frame: Array, outline: Outline) -> bool:
    height, width = frame.shape[0] * PX, frame.shape[1] * PX
    major, minor, _ = axes_of(outline)
    framed = 0 <= outline.x + PX // 2 <= width and 0 <= outline.y + PX // 2 <= height
    sized = MIN_RADIUS <= radius_of(outline) <= min(width, height) >> 1
    return bool(framed and sized and major <= MAX_ELONGATION * minor)


@kernel
def measure(frame: Array, lead: Lead, method: int, model: Record, work: Record) -> Finding:
    """Segment the patch that `crop` left with this method, then refine and judge its blob."""
    blob = segment(method, work)
    if blob.solidity == 0:
        return nothing(lead.likely)
    outline = step = _first_outline(lead, blob.outline, work)
    if not work.ellipse_fit:
        outline = circle(outline.x, outline.y, radius_of(outline))
    terms = ELLIPSE if work.ellipse_fit else CIRCLE
    for _ in range(RAY_PASSES):
        cast_rays(frame, outline, blob.pupil_grey, blob.iris_grey, work)
        find_edges(model, work)
        step = fit_conic(terms, FIT_ROUNDS, _prior(lead, outline, work), work)
        outline = place(outline, step)
        if shift_of(step) + reshaping_of(step) < RAYS_SETTLED:
            break
    if not _possible(frame, outline):
        return nothing(lead.likely)
    seen = Segment(
        relative(outline, place(lead.likely, blob.outline)),
        blob.pupil_grey,
        blob.iris_grey,
        blob.solidity,
    )
    return Finding(
        outline, judge(frame, lead, seen, method, step, outline, model, work), method, seen
    )


@kernel
def examine(frame: Array, lead: Lead, model: Record, work: Record) -> Finding:
    """FCM's finding, or the GMM's where FCM's is poor and that is better."""
    if lead.source != CARRIED and work.locator[OUTPUT + PRESENCE] < ABSENT:
        return nothing(lead.likely)
    crop(frame, lead.likely, work)
    finding = measure(frame, lead, FCM, model, work)
    if finding.logit < GOOD and lead.source != CARRIED and work.gmm_fallback:
        second = measure(frame, lead, GMM, model, work)
        if second.logit - FALLBACK_HANDICAP > finding.logit:
            return second
    return finding
