"""Soft-edged paint on a float image, in the eye's own coordinates."""

from functools import cache

import cv2
import numpy as np

from edge.vision.jit import Array
from tools.fitting.scene import Dice, area_scale, rotation

_SUBPIXEL_BITS = 4


@cache
def _noise() -> Array:
    white = np.random.default_rng(0).standard_normal((512, 512)).astype(np.float32)
    smooth = cv2.GaussianBlur(white, (0, 0), 2)
    return np.asarray(smooth / smooth.std())


def ramp(distance: Array, softness: float) -> Array:
    """0 where the distance is well below zero, 1 where well above."""
    return np.asarray(np.clip(distance * np.float32(1 / softness) + np.float32(0.5), 0, 1))


class Canvas:
    """Eye coordinates are in iris radii from the eye's middle, with v towards the lower lid."""

    def __init__(self, image: Array, origin: Array, axes: Array, dice: Dice) -> None:
        self.image, self.origin, self.axes, self.dice = image, origin, axes, dice
        self.unit_px = area_scale(axes)
        self.height, self.width = image.shape
        self.u, self.v = self.coordinates(origin, axes)

    def to_pixels(self, points: Array) -> Array:
        return np.asarray(points @ self.axes.T + self.origin)

    def coordinates(self, centre: Array, axes: Array) -> tuple[Array, Array]:
        """Of each pixel, in the system with this centre and these axes."""
        x = (np.arange(self.width) - centre[0]).astype(np.float32)
        y = (np.arange(self.height) - centre[1]).astype(np.float32)[:, None]
        (a, b), (c, d) = np.linalg.inv(axes).tolist()
        return a * x + b * y, c * x + d * y

    def texture(self, grain_px: float, stretch: float = 1.0) -> Array:
        """Smooth noise of unit variance."""
        matrix = rotation(self.dice.angle()) @ np.diag([3 / grain_px / stretch, 3 / grain_px])
        matrix = matrix @ self.axes.T / self.unit_px
        shift = self.dice.rng.uniform(150, 350, 2)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = (self.width, self.height)
        return cv2.warpAffine(
            _noise(),
            np.column_stack([matrix, shift]),
            size,
            flags=flags,
            borderMode=cv2.BORDER_WRAP,
        )

    def paint(self, cover: Array, level: Array | float) -> None:
        self.image += (level - self.image) * cover

    def strokes(self, lines: Array, width: float, blur_px: float = 0.0) -> Array:
        """The cover of these lines, indexed by line, point and axis. Thin ones are fainter."""
        layer, width_px = np.zeros(self.image.shape, np.uint8), width * self.unit_px
        points = np.round(self.to_pixels(lines) * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.polylines(
            layer,
            list(points),
            False,
            (255,),
            max(1, round(width_px - 0.5)),
            cv2.LINE_AA,
            _SUBPIXEL_BITS,
        )
        cover = layer.astype(np.float32) * float(min(1.0, width_px) / 255)
        return cv2.GaussianBlur(cover, (0, 0), min(blur_px, 5)) if blur_px > 0.4 else cover

    def spot(
        self, centre: Array, shape: Array, level: float, softness: float, opacity: float = 1.0
    ) -> None:
        """An ellipse in pixels, whose edge is `softness` of its radius wide."""
        reach = abs(shape).sum(axis=1) * (1 + softness) + 1
        left, top = np.maximum(centre - reach, 0).astype(int)
        right, bottom = np.maximum(centre + reach + 1, 0).astype(int)
        region = self.image[top:bottom, left:right]
        if region.size:
            part = Canvas(region, centre - (left, top), shape, self.dice)
            cover = ramp(1 - np.sqrt(part.u**2 + part.v**2), max(softness, 1 / part.unit_px))
            part.paint(cover * cover * (3 - 2 * cover) * opacity, level)
