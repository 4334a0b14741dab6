"""The most probable eye for a set of fixations: its unknowns, their priors, and the solver."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from calibration.eye import (
    CORNEA_OFFSET_MM,
    CORNEA_RADIUS_MM,
    MAGNIFICATION,
    PUPIL_DEPTH_MM,
    PUPIL_ORBIT_MM,
    Eyes,
    Floats,
    View,
    angle_between_deg,
    look,
    principal_point,
)
from calibration.records import EyeModel, Fixation, Optics

USUAL_DISTANCE_MM = 50.0
"""From lens to centre of rotation; assumed, loosely, where no focal length is stated."""
FIXATION_ERROR_DEG = 0.25
PUPIL_NOISE_MM, GLINT_NOISE_MM, ELONGATION_NOISE = 0.01, 0.02, 0.008
_STEP = 1e-5
_MAX_ITERATIONS = 40


class Solution(NamedTuple):
    unknowns: Floats
    """In standard deviations from their priors."""
    cost: float


class Problem:
    """`glints_px` is targets by LEDs, NaN where unseen; `leds_mm` is NaN where not stated."""

    def __init__(
        self, fixations: Sequence[Fixation], optics: Optics, glints_px: Floats, leds_mm: Floats
    ) -> None:
        self.targets_deg = np.array([(each.yaw_deg, each.pitch_deg) for each in fixations])
        self._optics, self._glints_px = optics, glints_px
        self._pupils_px = np.array([each.centre_px for each in fixations])
        major, minor, angle = np.array(
            [(each.semi_major_px, each.semi_minor_px, each.angle_deg) for each in fixations]
        ).T
        turn = np.radians(2 * angle)
        self._elongations = ((major - minor) / (major + minor) * [np.cos(turn), np.sin(turn)]).T

        # To first order the picture is the gaze turned, perhaps mirrored, and scaled.
        design = np.column_stack([np.radians(self.targets_deg), np.ones(len(fixations))])
        affine = np.linalg.lstsq(design, self._pupils_px, rcond=None)[0]
        left, gains, right = np.linalg.svd(affine[:2])
        self._axes = np.diag([0.0, 0.0, -1.0])
        self._axes[:2, :2] = left @ right
        self.px_per_mm = float(gains[0]) / PUPIL_ORBIT_MM
        self._ahead_px = affine[2]
        self._diameters_mm = np.clip(2 * major / self.px_per_mm / MAGNIFICATION, 1, 8)

        stated = optics.focal_length_px
        self._focal_px = stated or self.px_per_mm * (USUAL_DISTANCE_MM - PUPIL_ORBIT_MM)
        unknown = np.isnan(leds_mm)
        leds_mm = np.nan_to_num(leds_mm)
        tolerance_mm = 0.5 + 0.05 * np.linalg.norm(leds_mm, axis=1, keepdims=True)
        self._priors: dict[str, tuple[Floats | float, Floats | float]] = {
            "turn": (np.zeros(3), 0.6),
            "shift_mm": (np.zeros(2), 10.0),
            "log_focal": (0.0, 0.05 if stated else 0.4),
            "log_scale": (0.0, 0.3),
            "cornea_radius_mm": (CORNEA_RADIUS_MM, 0.25),
            "cornea_offset_mm": (CORNEA_OFFSET_MM, 0.5),
            "pupil_mm": (np.array([0, 0, PUPIL_DEPTH_MM]), np.array([0.2, 0.2, 0.3])),
            "ovality": (np.zeros(2), 0.015),
            "kappa_deg": (np.zeros(2), 4.0),
            "warp_deg": (np.zeros((5, 2)), np.array([[0.5], [0.5], [0.15], [0.15], [0.15]])),
            "leds_mm": (leds_mm, np.where(unknown, np.array([20.0, 20.0, 4.0]), tolerance_mm)),
            "misses_deg": (np.zeros_like(self.targets_deg), FIXATION_ERROR_DEG),
        }
        self.size = sum(np.size(mean) for mean, _ in self._priors.values())

    def solve(self) -> Solution:
        """A tilt and its opposite foreshorten alike, so the camera is tried on each side."""
        starts = np.zeros((4, self.size))
        starts[:, :2] = 0.6 * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
        rough = (self._descend(start, _MAX_ITERATIONS // 4) for start in starts)
        return self._descend(min(rough, key=lambda each: each.cost).unknowns, _MAX_ITERATIONS)

    def view(self, solution: Solution) -> View:
        return View._make(part[0] for part in self._view(solution.unknowns[None]))

    def model(self, solution: Solution) -> EyeModel:
        eyes, _ = self._eyes(solution.unknowns[None])
        fields = {name: np.round(value[0, 0], 6).tolist() for name, value in eyes._asdict().items()}
        return msgspec.convert(fields, EyeModel)

    def held_out_errors_deg(self, solution: Solution) -> Floats:
        """For each target: how far from it the pupil points, by the fit to all the others."""
        residuals, slopes = self._linearise(solution.unknowns)
        count = len(self.targets_deg)
        rows = np.arange(self.size, len(residuals)).reshape(count, -1)
        misses = np.arange(self.size - 2 * count, self.size).reshape(count, 2)
        gazes = []
        for target in range(count):
            # Its gaze is set free, and rests on its pupil's centre alone.
            kept = np.delete(np.arange(len(residuals)), [*misses[target], *rows[target, 2:]])
            step = np.linalg.lstsq(slopes[kept], -residuals[kept], rcond=None)[0]
            gazes.append((solution.unknowns + step)[misses[target]] * FIXATION_ERROR_DEG)
        return angle_between_deg(self.targets_deg + gazes, self.targets_deg)

    def _descend(self, unknowns: Floats, iterations: int) -> Solution:
        """Levenberg-Marquardt, trying several dampings at once."""
        dampings = np.array([0, 1, 10, 1e2, 1e3, 1e4, 1e6])[:, None]
        cost = np.inf
        for _ in range(iterations):
            residuals, slopes = self._linearise(unknowns)
            curvatures, basis = np.linalg.eigh(slopes.T @ slopes)
            trials = unknowns - (residuals @ slopes @ basis) / (curvatures + dampings) @ basis.T
            costs = (self._residuals(trials) ** 2).sum(-1)
            before, cost = float(residuals @ residuals), float(costs.min())
            if cost >= before:
                return Solution(unknowns, before)
            unknowns = trials[costs.argmin()]
            if before - cost < 1e-3:
                break
        return Solution(unknowns, cost)

    def _linearise(self, unknowns: Floats) -> tuple[Floats, Floats]:
        nudged = self._residuals(unknowns + _STEP * np.eye(self.size + 1, self.size, -1))
        return nudged[0], (nudged[1:] - nudged[0]).T / _STEP

    def _residuals(self, unknowns: Floats) -> Floats:
        """The priors' rows, then each target's: its pupil's centre, its shape and its glints."""
        view = self._view(unknowns)
        glints = np.where(np.isnan(self._glints_px), 0, view.glints_px - self._glints_px)
        glints = glints.reshape(*glints.shape[:2], -1) / (GLINT_NOISE_MM * self.px_per_mm)
        shapes = (view.elongation - self._elongations) / ELONGATION_NOISE
        centres = (view.centre_px - self._pupils_px) / (PUPIL_NOISE_MM * self.px_per_mm)
        rows = np.concatenate([centres, _softened(shapes), _softened(glints)], -1)
        return np.nan_to_num(np.hstack([unknowns, rows.reshape(len(unknowns), -1)]), nan=1e6)

    def _view(self, unknowns: Floats) -> View:
        with np.errstate(all="ignore"):  # A trial step can go anywhere; it then just costs more.
            eyes, misses_deg = self._eyes(unknowns)
            return look(eyes, self._optics, self.targets_deg + misses_deg, self._diameters_mm)

    def _eyes(self, unknowns: Floats) -> tuple[Eyes, Floats]:
        values, start = {}, 0
        for name, (mean, deviation) in self._priors.items():
            part = unknowns[:, start : start + np.size(mean)]
            values[name] = mean + deviation * part.reshape(len(unknowns), 1, *np.shape(mean))
            start += np.size(mean)
        misses_deg = values.pop("misses_deg")[:, 0]
        focal_px = self._focal_px * np.exp(values.pop("log_focal"))
        depth_mm = (focal_px / self.px_per_mm / np.exp(values.pop("log_scale")))[..., None]
        axes = self._axes @ _rotation(values.pop("turn"))
        ahead_px = self._ahead_px - principal_point(self._optics)
        across_mm = ahead_px / focal_px[..., None] * depth_mm + values.pop("shift_mm")
        centre_mm = np.concatenate([across_mm, depth_mm], -1) - PUPIL_ORBIT_MM * axes[..., 2, :]
        return Eyes(focal_px, centre_mm, axes, **values), misses_deg


def _softened(residuals: Floats) -> Floats:
    """Large ones count only in proportion: a lash can spoil a glint or a shape."""
    return np.asarray(residuals / (1 + (residuals / 2) ** 2) ** 0.25)


def _rotation(turn: Floats) -> Floats:
    """Cayley's form, close to a turn of that many radians about each axis."""
    skew = np.cross(turn[..., None, :] / 2, np.eye(3))
    return np.asarray(np.linalg.solve(np.eye(3) - skew, np.eye(3) + skew), dtype=float)
