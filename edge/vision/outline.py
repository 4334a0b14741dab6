"""An ellipse as the image of the unit circle, and the arithmetic between ellipses."""

from typing import NamedTuple

from edge.vision.fixed import ONE, PX, RATIO_BITS, clamp, direction, quotient, square_root
from edge.vision.jit import Array, inlined

MIN_AXIS = PX
MAX_AXIS = 1024 * PX
"""Half the largest frame. It keeps an axis times a grid coordinate within 32 bits."""


class Outline(NamedTuple):
    """The points (x, y) + [[xx, xy], [xy, yy]] (cos t, sin t).

    In PX format in the frame, or in RATIO format when relative to another outline.
    """

    x: int
    y: int
    xx: int
    xy: int
    yy: int


UNCHANGED = Outline(0, 0, ONE, 0, ONE)
"""The relative outline that is its base."""


@inlined
def circle(x: int, y: int, radius: int) -> Outline:
    radius = clamp(radius, MIN_AXIS, MAX_AXIS)
    return Outline(x, y, radius, 0, radius)


@inlined
def determinant(outline: Outline) -> int:
    return outline.xx * outline.yy - outline.xy * outline.xy


@inlined
def radius_of(outline: Outline) -> int:
    """Of the circle of equal area."""
    return square_root(determinant(outline))


@inlined
def axes_of(outline: Outline) -> tuple[int, int, int]:
    """The semi-major and semi-minor axes, and the major axis's angle in [0, 180) degrees."""
    across, diagonal = outline.xx - outline.yy, 2 * outline.xy
    difference = square_root(across * across + diagonal * diagonal)
    both = outline.xx + outline.yy
    return (both + difference) >> 1, (both - difference) >> 1, direction(across, diagonal) >> 1


@inlined
def from_squares(x: int, y: int, xx: int, xy: int, yy: int, area: int) -> Outline:
    """The outline whose matrix squares to [[xx, xy], [xy, yy]] and has the determinant `area`."""
    trace = max(square_root(xx + yy + 2 * area), 1)
    return Outline(x, y, quotient(xx + area, trace), xy // trace, quotient(yy + area, trace))


@inlined
def place(base: Outline, inner: Outline) -> Outline:
    """The frame's outline for one that is given relative to `base`."""
    half = ONE >> 1
    x = base.x + ((base.xx * inner.x + base.xy * inner.y + half) >> RATIO_BITS)
    y = base.y + ((base.xy * inner.x + base.yy * inner.y + half) >> RATIO_BITS)
    a = (base.xx * inner.xx + base.xy * inner.xy + half) >> RATIO_BITS
    b = (base.xx * inner.xy + base.xy * inner.yy + half) >> RATIO_BITS
    c = (base.xy * inner.xx + base.yy * inner.xy + half) >> RATIO_BITS
    d = (base.xy * inner.xy + base.yy * inner.yy + half) >> RATIO_BITS
    shape = from_squares(x, y, a * a + b * b, a * c + b * d, c * c + d * d, abs(a * d - b * c))
    xx, yy = clamp(shape.xx, MIN_AXIS, MAX_AXIS), clamp(shape.yy, MIN_AXIS, MAX_AXIS)
    skew_limit = min(xx, yy) * 7 >> 3  # keeps the matrix invertible
    return Outline(x, y, xx, clamp(shape.xy, -skew_limit, skew_limit), yy)


@inlined
def relative(base: Outline, other: Outline) -> Outline:
    """The inverse of `place`, to first order in the difference of shape."""
    area = max(determinant(base), 1)
    dx, dy = other.x - base.x, other.y - base.y
    skew = base.yy * other.xy - base.xy * other.yy + base.xx * other.xy - base.xy * other.xx
    return Outline(
        (base.yy * dx - base.xy * dy) * ONE // area,
        (base.xx * dy - base.xy * dx) * ONE // area,
        (base.yy * other.xx - base.xy * other.xy) * ONE // area,
        skew * (ONE >> 1) // area,
        (base.xx * other.yy - base.xy * other.xy) * ONE // area,
    )


@inlined
def shift_of(inner: Outline) -> int:
    """How far a relative outline's centre lies from its base's, in radii, to within 12%."""
    return max(abs(inner.x), abs(inner.y)) + (min(abs(inner.x), abs(inner.y)) >> 1)


@inlined
def reshaping_of(inner: Outline) -> int:
    """How much a relative outline's size and shape differ from its base's, in radii."""
    return max(abs(inner.xx - ONE), abs(inner.yy - ONE)) + abs(inner.xy)


@inlined
def moved(outline: Outline, dx: int, dy: int) -> Outline:
    return Outline(outline.x + dx, outline.y + dy, outline.xx, outline.xy, outline.yy)


@inlined
def save(outline: Outline, field: Array) -> None:
    field[0], field[1], field[2], field[3], field[4] = outline


@inlined
def restore(field: Array) -> Outline:
    return Outline(field[0], field[1], field[2], field[3], field[4])
