"""Follows the headset's slip, by where the glints are against where the calibration puts them.

The slip is a state, which glints only correct: one that vanishes leaves it as it was. It is
averaged over about a second, so glints add no noise to the gaze, and follows at once when all of
them are out of place together.
"""

from calibration.mapping import FIRST_GLINT, MAX_SLIP
from edge.gaze import spots
from edge.gaze.geometry import SHARE_BITS, Ellipse, length, share, towards
from edge.gaze.polynomial import evaluate
from edge.gaze.workspace import GAIN_BITS, OUTPUT_BITS, SLIP, SLIP_BITS
from edge.vision.fixed import PX, PX_BITS, clamp
from edge.vision.jit import Array, Record, inlined, kernel

WINDOW_UM = 450
WIDEST_GLINT_UM = 1100
CORNEA_UM = 5200
"""From the pupil. A glint expected further out has left the cornea."""
SURPRISE_UM = 70
"""A glint that is this far out of place shows twice as much slip, or nearly a degree."""
MAX_SHIFT_UM = 3200
LONE_SHIFT_UM, FIRST_LONE_SHIFT_UM = 1300, 1800
"""Of one glint by itself: too little for it to be a neighbour, which the calibration may lack."""
PATTERN_UM = 200
MISFIT_UM = 150
SURPRISE_US = 20_000
QUICK_US, BRISK_US, SETTLED_US = 15_000, 150_000, 800_000
"""Time constants of the slip."""
SEARCH_INTERVAL_US, CHECK_INTERVAL_US = 60_000, 200_000
_MAX_SLIP = round(MAX_SLIP * SLIP)
_NO_MATCH = 1 << 40


@inlined
def _px(length_um: int, work: Record) -> int:
    return int(length_um * work.px_per_mm // 1000)


@inlined
def _widest(work: Record) -> int:
    return max(_px(WIDEST_GLINT_UM, work) >> PX_BITS, 4)


@inlined
def _on_cornea(x: int, y: int, pupil: Ellipse, work: Record) -> bool:
    return length(x - pupil.x, y - pupil.y) < _px(CORNEA_UM, work)


@inlined
def _expected(glint: int, pupil: Ellipse, work: Record) -> tuple[int, int]:
    x = work.outputs[FIRST_GLINT + 2 * glint] >> (OUTPUT_BITS - PX_BITS)
    y = work.outputs[FIRST_GLINT + 2 * glint + 1] >> (OUTPUT_BITS - PX_BITS)
    return pupil.x + x + work.biases[glint, 0], pupil.y + y + work.biases[glint, 1]


@inlined
def _error(glint: int, pupil: Ellipse, work: Record) -> tuple[int, int]:
    x, y = _expected(glint, pupil, work)
    return work.glints_px[glint, 0] - x, work.glints_px[glint, 1] - y


@inlined
def _count(bits: int) -> int:
    count = 0
    while bits:
        count, bits = count + 1, bits & bits - 1
    return count


@kernel
def _look_where_expected(frame: Array, pupil: Ellipse, work: Record) -> int:
    """Returns the glints seen, as bits."""
    seen, window = 0, max(_px(WINDOW_UM, work) + PX // 2 >> PX_BITS, 2)
    for glint in range(work.glints):
        x, y = _expected(glint, pupil, work)
        if _on_cornea(x, y, pupil, work):
            x, y = spots.near(frame, x, y, window, _widest(work), work)
            if x != spots.NOWHERE:
                seen |= 1 << glint
                work.glints_px[glint, 0], work.glints_px[glint, 1] = x, y
    return seen


@kernel
def _correct(seen: int, part: int, pupil: Ellipse, work: Record) -> None:
    for glint in range(work.glints):
        if seen >> glint & 1:
            x, y = _error(glint, pupil, work)
            for axis in range(3):
                gains = work.slip_gains[seen, axis]
                change = gains[2 * glint] * x + gains[2 * glint + 1] * y
                work.slip[axis] += change * part >> (GAIN_BITS + PX_BITS + SHARE_BITS - SLIP_BITS)
    for axis in range(3):
        work.slip[axis] = clamp(work.slip[axis], -_MAX_SLIP, _MAX_SLIP)


@kernel
def _errors(seen: int, pupil: Ellipse, work: Record) -> tuple[int, int]:
    """The least and the greatest of the glints' distances from their places."""
    least, greatest = _NO_MATCH, 0
    for glint in range(work.glints):
        if seen >> glint & 1:
            distance = length(*_error(glint, pupil, work))
            least, greatest = min(least, distance), max(greatest, distance)
    return least, greatest


@kernel
def _match(anchor: int, spot: int, pupil: Ellipse, work: Record) -> tuple[int, int]:
    """Take a spot for the anchor glint. Returns the glints that then have spots, and a cost."""
    anchor_x, anchor_y = _expected(anchor, pupil, work)
    dx, dy = work.spots[spot, 0] - anchor_x, work.spots[spot, 1] - anchor_y
    if length(dx, dy) > _px(MAX_SHIFT_UM, work) or not _on_cornea(
        anchor_x + dx, anchor_y + dy, pupil, work
    ):
        return 0, 0
    seen, cost = 0, length(dx, dy) >> 2
    for glint in range(work.glints):
        x, y = _expected(glint, pupil, work)
        # A slip towards the eye stretches the pattern.
        nearest = tolerance = _px(PATTERN_UM, work) + length(x - anchor_x, y - anchor_y) // 4
        for other in range(work.spot_count):
            distance = length(work.spots[other, 0] - x - dx, work.spots[other, 1] - y - dy)
            if distance < nearest and (other == spot) == (glint == anchor):
                nearest = distance
                work.glints_px[glint, 0] = work.spots[other, 0]
                work.glints_px[glint, 1] = work.spots[other, 1]
        if nearest < tolerance and _on_cornea(x + dx, y + dy, pupil, work):
            seen, cost = seen | 1 << glint, cost + nearest
    return seen, cost


@kernel
def _best_match(pupil: Ellipse, work: Record) -> int:
    """The most glints that the spots can be; none if that is a single one, and in doubt."""
    best_count = best_anchor = best_spot = best_cost = rivals = 0
    lone_cost = _px(LONE_SHIFT_UM if work.slip_known else FIRST_LONE_SHIFT_UM, work) >> 2
    for anchor in range(work.glints):
        for spot in range(work.spot_count):
            seen, cost = _match(anchor, spot, pupil, work)
            count = _count(seen)
            rivals += count == 1 and cost < lone_cost
            if count > best_count or (count == best_count and cost < best_cost):
                best_count, best_anchor, best_spot, best_cost = count, anchor, spot, cost
    lone_will_do = rivals == 1 and (work.slip_known or work.glints == 1)
    if best_count < (1 if lone_will_do else 2):
        return 0
    return _match(best_anchor, best_spot, pupil, work)[0]


@kernel
def _settle_on(seen: int, pupil: Ellipse, work: Record) -> bool:
    """Solve for the slip. False if none explains these glints."""
    for _ in range(5):
        _correct(seen, 1 << SHARE_BITS, pupil, work)
        if not evaluate(pupil, work):
            return False
    return _errors(seen, pupil, work)[1] < _px(MISFIT_UM, work)


@kernel
def _search(frame: Array, pupil: Ellipse, already: int, work: Record) -> bool:
    """Look for the glints afresh, and take their slip if more than `already` of them agree."""
    widest = _widest(work)
    reach = _px(CORNEA_UM, work) >> PX_BITS
    spots.find_all(frame, pupil.x, pupil.y, reach, widest, max(widest // 4, 1), work)
    before = work.slip[0], work.slip[1], work.slip[2]
    if not evaluate(pupil, work):  # Start from the slip under which the eye looks ahead.
        for axis, place in enumerate((pupil.x + work.left * PX, pupil.y + work.top * PX)):
            slip = ((place - work.origin[axis]) << SLIP_BITS) // work.slip_px
            work.slip[axis] = clamp(slip, -_MAX_SLIP, _MAX_SLIP)
    seen = _best_match(pupil, work) if evaluate(pupil, work) else 0
    if _count(seen) > already and _settle_on(seen, pupil, work):
        return True
    work.slip[0], work.slip[1], work.slip[2] = before
    return False


@kernel
def follow_slip(frame: Array, pupil: Ellipse, clear: bool, elapsed_us: int, work: Record) -> bool:
    """Correct the slip, and `evaluate` the pupil. One that is not clear shows only a large slip."""
    mapped = evaluate(pupil, work)
    seen = _look_where_expected(frame, pupil, work) if mapped else 0
    enough = min(work.glints, 2)
    # Even two glints in place prove little: among four LEDs, they may be the other pair.
    interval_us = SEARCH_INTERVAL_US if _count(seen) < enough else CHECK_INTERVAL_US
    due = abs(work.time_us - work.searched_us) >= interval_us
    # Glints that all leave at once have moved with the headset, more often than not.
    if _count(seen) < work.glints and (due or (work.seen and not seen)):
        work.searched_us = work.time_us
        if _search(frame, pupil, _count(seen), work):
            work.slip_known, work.settled_us = True, QUICK_US
        mapped = evaluate(pupil, work)
        seen = _look_where_expected(frame, pupil, work) if mapped else 0
    work.seen = seen
    if _count(seen) >= enough and not work.slip_known:
        work.slip_known, work.settled_us = _settle_on(seen, pupil, work), QUICK_US
        return evaluate(pupil, work)
    if seen and work.slip_known:
        error, greatest = _errors(seen, pupil, work)
        if _count(seen) < enough:  # The lid or a lash that hides the others may be cutting it.
            error >>= 1
        if not clear:
            error >>= 2
        work.surprise = towards(work.surprise, error, share(elapsed_us, SURPRISE_US))
        surprised = work.surprise > _px(SURPRISE_UM, work)
        # A slip towards the eye can leave one glint in place, but so can a lash that cuts another.
        longest_us = BRISK_US if greatest > _px(MISFIT_UM, work) else SETTLED_US
        later_us = min(work.settled_us + (elapsed_us >> 1) * clear, longest_us)
        work.settled_us = QUICK_US if surprised else later_us
        if clear or surprised:
            _correct(seen, share(elapsed_us, work.settled_us), pupil, work)
    return mapped
