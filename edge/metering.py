"""How bright an eye is in a frame."""

from edge.settings import Roi
from hw.camera import Image

_POINTS_A_SIDE = 16
_REACH_RADII = 2.5
"""At least this far from the pupil's centre, so that most of the window is not pupil."""


def window_around(x_px: float, y_px: float, radius_px: float, bounds: Roi) -> Roi:
    """The eye and its lids. Only a large pupil widens it, so dilation does not move the reading."""
    reach = max(min(bounds.width, bounds.height) / 3, _REACH_RADII * radius_px)
    width, height = (min(int(2 * reach), side) for side in (bounds.width, bounds.height))
    left = min(max(int(x_px - reach), bounds.x), bounds.x + bounds.width - width)
    top = min(max(int(y_px - reach), bounds.y), bounds.y + bounds.height - height)
    return Roi(left, top, width, height)


def brightness(image: Image, window: Roi) -> int:
    """The upper quartile: skin and sclera, which a lid replaces with more of the same.

    Glints lie above it, and pupil, iris and lashes below.
    """
    points = image[
        window.y : window.y + window.height : window.height // _POINTS_A_SIDE or 1,
        window.x : window.x + window.width : window.width // _POINTS_A_SIDE or 1,
    ].flatten()
    points.sort(kind="stable")  # A radix sort, for bytes.
    return int(points[points.size * 3 // 4])
