"""Finds small highlights, which may be glints. Places are in PX format, and sizes in pixels."""

from edge.gaze.geometry import grey_at, length
from edge.gaze.workspace import MAX_SPOTS
from edge.vision.fixed import GREY_BITS, PX, PX_BITS, clamp, quotient, wide
from edge.vision.jit import Array, Record, inlined, kernel

NOWHERE = -1
MIN_PEAKS = (112, 240)
"""A glint is twice as bright as the iris, within these greys. Noise in a dark picture is not."""
STEPS_PER_SPOT = 6
"""Scans step by this part of the largest spot's width, so a finer picture costs no more."""


@inlined
def _core(peak: int) -> int:
    """The grey above which a pixel belongs to a spot's core."""
    return peak * 13 >> 4


@inlined
def _least_peak(work: Record) -> int:
    return clamp(2 * work.iris_grey >> GREY_BITS, *MIN_PEAKS)


@inlined
def _run(frame: Array, x: int, y: int, dx: int, dy: int, level: int, limit: int) -> int:
    """How many pixels beyond this one stay above the level, up to the limit."""
    count = 0
    while count < limit and grey_at(frame, x + dx * (count + 1), y + dy * (count + 1)) > level:
        count += 1
    return count


@inlined
def _surround(frame: Array, x: int, y: int, reach: int) -> int:
    """The third brightest of eight points around: a neighbour or a bright edge may touch it."""
    first = second = third = 0
    slant = reach * 3 + 2 >> 2
    for dy in range(-1, 2):
        for dx in range(-1, 2):
            if dx or dy:
                out = slant if dx and dy else reach
                grey = grey_at(frame, x + dx * out, y + dy * out)
                third = max(third, min(second, grey))
                second = max(second, min(first, grey))
                first = max(first, grey)
    return third


@kernel
def measure(frame: Array, x: int, y: int, widest: int, work: Record) -> tuple[int, int]:
    """The centre of the spot that holds this pixel, or NOWHERE."""
    peak = grey_at(frame, x, y)
    level = _core(peak)
    left, right = _run(frame, x, y, -1, 0, level, widest), _run(frame, x, y, 1, 0, level, widest)
    if left + right >= widest:
        return NOWHERE, NOWHERE
    x += right - left >> 1
    up, down = _run(frame, x, y, 0, -1, level, widest), _run(frame, x, y, 0, 1, level, widest)
    y += down - up >> 1
    left, right = _run(frame, x, y, -1, 0, level, widest), _run(frame, x, y, 1, 0, level, widest)
    x += right - left >> 1
    width = max(left + right, up + down) + 1
    reach = (width >> 1) + 1 + (width >> 3)
    inside = reach <= x < frame.shape[1] - reach and reach <= y < frame.shape[0] - reach
    if width > widest or not inside:
        return NOWHERE, NOWHERE
    peak = max(peak, grey_at(frame, x, y))
    surround = _surround(frame, x, y, reach + 1)
    # On skin or sclera it is no corneal glint, and there its surround is brighter than the iris.
    above_iris = peak - (work.iris_grey >> GREY_BITS)
    if peak - surround < max(above_iris * 2 // 3, peak // 6):
        return NOWHERE, NOWHERE

    # Only the upper half weighs, so the pupil's edge behind a glint hardly pulls it.
    floor = peak + surround >> 1
    total = across = below = 0
    for row in range(2 * reach + 1):
        for column in range(2 * reach + 1):
            weight = max(wide(frame[y - reach + row, x - reach + column]) - floor, 0)
            total += weight
            across += weight * column
            below += weight * row
    if not total:
        return NOWHERE, NOWHERE
    return (
        (x - reach) * PX + quotient(across * PX, total),
        (y - reach) * PX + quotient(below * PX, total),
    )


@inlined
def _box(frame: Array, x: int, y: int, reach: int) -> tuple[int, int, int, int]:
    column, row = x + PX // 2 >> PX_BITS, y + PX // 2 >> PX_BITS
    right, bottom = min(column + reach + 1, frame.shape[1]), min(row + reach + 1, frame.shape[0])
    return max(column - reach, 0), max(row - reach, 0), right, bottom


@kernel
def brightest(frame: Array, x: int, y: int, reach: int, step: int) -> tuple[int, int, int]:
    """The column, row and grey of the brightest pixel scanned; the grey is -1 if none was."""
    left, top, right, bottom = _box(frame, x, y, reach)
    best = -1
    for row in range(top, bottom, step):
        for column in range(left, right, step):
            best = max(best, wide(frame[row, column]) << 32 | row << 16 | column)
    return best & 0xFFFF, best >> 16 & 0xFFFF, best >> 32


@inlined
def near(frame: Array, x: int, y: int, reach: int, widest: int, work: Record) -> tuple[int, int]:
    """The spot within reach of a place, or NOWHERE."""
    column, row, grey = brightest(frame, x, y, reach, max(widest // STEPS_PER_SPOT, 1))
    if grey < _least_peak(work):
        return NOWHERE, NOWHERE
    spot_x, spot_y = measure(frame, column, row, widest, work)
    if length(spot_x - x, spot_y - y) > reach * PX:
        return NOWHERE, NOWHERE
    return spot_x, spot_y


@inlined
def _is_listed(x: int, y: int, within: int, work: Record) -> bool:
    for spot in range(work.spot_count):
        if length(work.spots[spot, 0] - x, work.spots[spot, 1] - y) < within:
            return True
    return False


@inlined
def _list(x: int, y: int, middle_x: int, middle_y: int, work: Record) -> None:
    """A full list gives up the spot furthest from the middle."""
    slot, furthest = work.spot_count, length(x - middle_x, y - middle_y)
    if slot < MAX_SPOTS:
        work.spot_count += 1
    else:
        for spot in range(MAX_SPOTS):
            distance = length(work.spots[spot, 0] - middle_x, work.spots[spot, 1] - middle_y)
            if distance > furthest:
                slot, furthest = spot, distance
    if slot < MAX_SPOTS:
        work.spots[slot, 0], work.spots[slot, 1] = x, y


@kernel
def find_all(
    frame: Array, x: int, y: int, reach: int, widest: int, step: int, work: Record
) -> None:
    """Fill `spots` with those around a place that are nearly as bright as anything there."""
    left, top, right, bottom = _box(frame, x, y, reach)
    level = _core(max(brightest(frame, x, y, reach, step)[2], _least_peak(work)))
    apart = max(widest * PX // 3, 2 * PX)
    work.spot_count = 0
    for row in range(top, bottom, step):
        for column in range(left, right, step):
            if frame[row, column] <= level:
                continue
            # A quick way out of bright skin and sclera.
            if grey_at(frame, column - widest, row) > level < grey_at(frame, column + widest, row):
                continue
            if not _is_listed(column * PX, row * PX, apart, work):
                spot_x, spot_y = measure(frame, column, row, widest, work)
                if spot_x != NOWHERE and not _is_listed(spot_x, spot_y, apart, work):
                    _list(spot_x, spot_y, x, y, work)
