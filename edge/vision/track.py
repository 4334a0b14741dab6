"""Track: which places to examine in this frame, cheapest first, given what the last ones showed.

At worst a frame costs one carried look, one located look, a search and three more looks.
"""

from edge.vision.examine import GOOD, Finding, examine, follow_up, nothing
from edge.vision.fixed import NET, ONE
from edge.vision.jit import Array, Record, inlined, kernel
from edge.vision.judge import CARRIED, LOCATED, SEARCHED, Lead
from edge.vision.outline import Outline, moved, radius_of, relative, reshaping_of, restore, save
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
CANDIDATES = 3
PROMISING = -4 * NET
"""The search's logit, about 2%, below which a place is not examined."""


@inlined
def _predicted(work: Record) -> Outline:
    """Only where to look: what is reported comes from this frame."""
    return moved(restore(work.last), work.velocity[0], work.velocity[1])


@inlined
def _remember(finding: Finding, work: Record) -> None:
    last, now = restore(work.last), finding.outline
    dx, dy = now.x - last.x, now.y - last.y
    # A jump of over a radius is a whole saccade between two frames, not a speed that will last.
    coasting = work.tracking and max(abs(dx), abs(dy)) < radius_of(now)
    work.velocity[0], work.velocity[1] = (dx * 3 >> 2, dy * 3 >> 2) if coasting else (0, 0)
    work.tracking, work.last_logit = finding.logit >= work.tune[2], finding.logit
    save(now, work.last)


@kernel
def best_in_frame(frame: Array, best: Finding, model: Record, work: Record) -> Finding:
    """Search, and return the best of the candidates and `best`."""
    search(frame, model, work)
    for _ in range(CANDIDATES):
        guess, logit = next_candidate(frame, work)
        if logit < work.tune[3]:
            break
        finding = examine(frame, follow_up(frame, guess, SEARCHED, logit, model, work), model, work)
        if finding.logit > best.logit:
            best = finding
        if best.logit >= GOOD:
            break
    return best


@inlined
def _find(frame: Array, model: Record, work: Record) -> Finding:
    guess = _predicted(work)
    best = nothing(guess)
    work.since_located += 1
    work.since_searched += 1
    if work.tracking:
        if work.last_logit >= work.tune[4] and work.since_located < LOCATE_EVERY:
            carried = examine(frame, Lead(guess, CARRIED, 0, 0), model, work)
            if (
                carried.logit >= work.tune[4]
                and reshaping_of(relative(guess, carried.outline)) < STEADY_SHAPE
            ):
                return carried
        work.since_located = 0
        best = examine(frame, follow_up(frame, guess, LOCATED, 0, model, work), model, work)
        if best.logit >= GOOD or (
            best.logit >= work.tune[5] and work.since_searched < SEARCH_EVERY
        ):
            return best
    work.since_located = work.since_searched = 0
    return best_in_frame(frame, best, model, work)


@kernel
def track(frame: Array, model: Record, work: Record) -> Finding:
    if frame.shape[0] != work.height or frame.shape[1] != work.width:
        work.height, work.width = frame.shape
        work.tracking = False
    finding = _find(frame, model, work)
    _remember(finding, work)
    return finding
