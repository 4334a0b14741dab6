"""Track: which places to examine in this frame, cheapest first, given what the last ones showed.

At worst a frame costs one carried look, one located look, a search and four more looks.
"""

from edge.vision.examine import GOOD, Finding, examine, follow_up, nothing
from edge.vision.fixed import NET, ONE
from edge.vision.jit import Array, Record, inlined, kernel
from edge.vision.judge import CARRIED, LOCATED, SEARCHED, Lead
from edge.vision.outline import (
    Outline,
    circle,
    moved,
    radius_of,
    relative,
    reshaping_of,
    restore,
    save,
)
from edge.vision.search import next_candidate, search

REPORTED = 0
"""The logit from which a pupil is reported: likelier right than not."""
SURE = 3 * NET
"""The logit, about 95%, from which the next frame may do without the locator."""
STEADY_SHAPE = round(0.15 * ONE)
"""Radii. A pupil does not change shape faster than this from frame to frame; a blink does."""
LOCATE_EVERY = 8
"""Frames. Edges alone cannot tell a pupil from an iris; the locator sees the surroundings."""
SEARCH_EVERY = 8
"""Frames, while the pupil in hand is only fair."""
MEMORY = 40
"""Frames for which a sure pupil's size and grey are held against fair ones: about a blink."""
LIKE_SIZE = round(0.18 * ONE)
UNLIKE_PENALTY = 3 * NET // 2
LOOKS = 4
PROMISING = -4 * NET
"""The search's logit, about 2%, below which a place is not examined."""


@inlined
def _remember(finding: Finding, work: Record) -> None:
    last, now = restore(work.last), finding.outline
    dx, dy = now.x - last.x, now.y - last.y
    # A jump of over a radius is a whole saccade between two frames, not a speed that will last.
    coasting = work.tracking and max(abs(dx), abs(dy)) < radius_of(now)
    # Only where to look: what is reported comes from the next frame itself.
    save(moved(now, dx * 3 >> 2, dy * 3 >> 2) if coasting else now, work.predicted)
    work.tracking, work.last_logit = finding.logit >= REPORTED, finding.logit
    save(now, work.last)
    save(finding.blob.outline, work.last_blob)
    work.since_sure += 1
    if finding.logit >= SURE:
        work.since_sure, work.sure_radius = 0, radius_of(now)
        work.sure_threshold = (finding.blob.pupil_grey + finding.blob.iris_grey) >> 1


@kernel
def best_in_frame(frame: Array, best: Finding, model: Record, work: Record) -> Finding:
    """Search, and return the best of the candidates and `best`."""
    search(frame, model, work)
    guess, logit = next_candidate(frame, work)
    for look in range(LOOKS):
        if logit < PROMISING:
            break
        finding = examine(frame, follow_up(frame, guess, SEARCHED, logit, model, work), model, work)
        if finding.logit > best.logit:
            best = finding
        if best.logit >= GOOD:
            break
        if look == 0:  # glints in a large pupil can pass for a small one in a dark iris
            guess = circle(guess.x, guess.y, 2 * radius_of(guess))
        else:
            guess, logit = next_candidate(frame, work)
    return best


@inlined
def _steady(finding: Finding, guess: Outline, work: Record) -> bool:
    """Whether this is plainly the last frame's pupil, in outline and in segmentation."""
    reshaping = reshaping_of(relative(guess, finding.outline))
    blob_reshaping = reshaping_of(relative(restore(work.last_blob), finding.blob.outline))
    return bool(finding.logit >= SURE and max(reshaping, blob_reshaping >> 1) < STEADY_SHAPE)


@inlined
def _find(frame: Array, model: Record, work: Record) -> Finding:
    guess = restore(work.predicted)
    best = nothing(guess)
    work.since_located += 1
    work.since_searched += 1
    if work.tracking:
        if work.last_logit >= SURE and work.since_located < LOCATE_EVERY:
            carried = examine(frame, Lead(guess, CARRIED, 0, 0), model, work)
            if _steady(carried, guess, work):
                return carried
        work.since_located = 0
        best = examine(frame, follow_up(frame, guess, LOCATED, 0, model, work), model, work)
        if best.logit >= GOOD or (best.logit >= REPORTED and work.since_searched < SEARCH_EVERY):
            return best
    work.since_located = work.since_searched = 0
    return best_in_frame(frame, best, model, work)


@inlined
def _in_hindsight(finding: Finding, work: Record) -> Finding:
    """Doubt a fair finding that is unlike the last sure one: it is likely a blink's remnant."""
    outline, logit, method, blob = finding
    if logit < SURE and work.since_sure < MEMORY:
        resized = abs(radius_of(outline) - work.sure_radius) * ONE > LIKE_SIZE * work.sure_radius
        if resized or blob.pupil_grey > work.sure_threshold:
            logit -= UNLIKE_PENALTY
    return Finding(outline, logit, method, blob)


@kernel
def track(frame: Array, model: Record, work: Record) -> Finding:
    if frame.shape[0] != work.height or frame.shape[1] != work.width:
        work.height, work.width = frame.shape
        work.since_sure = MEMORY
        work.tracking = False
    work.span = 0  # until something is segmented
    finding = _in_hindsight(_find(frame, model, work), work)
    _remember(finding, work)
    return finding
