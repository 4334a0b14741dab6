"""A frame with what is known of its pupil, and the random choices that make more of them."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from edge.vision.jit import Array


class Dice:
    """Seeded random choices."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def scale(self, low: float, high: float) -> float:
        """Uniform in the logarithm."""
        return float(low * (high / low) ** self.rng.random())

    def count(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def spread(self, sigma: float) -> float:
        return sigma * self.rng.standard_normal()

    def offset(self, sigma: float) -> Array:
        return sigma * self.rng.standard_normal(2)

    def angle(self) -> float:
        return self.between(-np.pi, np.pi)


def rotation(radians: float) -> Array:
    cos, sin = np.cos(radians), np.sin(radians)
    return np.array([[cos, -sin], [sin, cos]])


def ellipse_shape(first_axis: float, second_axis: float, radians: float) -> Array:
    """The symmetric matrix that takes the unit circle to this ellipse."""
    return np.asarray(rotation(radians) @ np.diag([first_axis, second_axis]) @ rotation(-radians))


def area_scale(matrix: Array) -> float:
    return float(abs(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]) ** 0.5)


@dataclass(frozen=True)
class Scene:
    frame: Array
    centre: Array
    shape: Array
    shown: float
    """The share of the pupil that lids and the border leave in view; 0 when there is none."""
    exact: bool = True
    """Whether the shape is known, or only a guess at its size."""
    tolerance_px: float = 0.0
    """How far the label itself may be off."""

    @property
    def radius(self) -> float:
        return area_scale(self.shape)

    @property
    def presence(self) -> float:
        """People who label eyes stop seeing a pupil somewhere on this ramp."""
        return min(max((self.shown - 0.12) / 0.2, 0.0), 1.0)

    def warped(self, matrix: Array, shift: Array, width: int, height: int) -> "Scene":
        """The scene with each point p moved to matrix @ p + shift."""
        frame, zoom = self.frame, area_scale(matrix)
        if zoom < 0.7:
            frame = cv2.GaussianBlur(frame, (0, 0), 0.35 / zoom)
        frame = cv2.warpAffine(
            frame,
            np.column_stack([matrix, shift]),
            (width, height),
            borderMode=cv2.BORDER_REPLICATE,
        )
        stretched = matrix @ self.shape
        square, area = stretched @ stretched.T, area_scale(stretched) ** 2
        shape = (square + area * np.eye(2)) / np.sqrt(np.trace(square) + 2 * area)
        centre = matrix @ self.centre + shift
        return replace(
            self, frame=frame, centre=centre, shape=shape, tolerance_px=self.tolerance_px * zoom
        )
