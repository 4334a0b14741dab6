"""One wearer's anatomy, drawn from a seed, and its pose at one instant."""

from math import sqrt
from typing import Literal

import msgspec
import numpy as np

from tools.simulator import textures
from tools.simulator.kernels import Floats, Globe, Lids
from tools.simulator.rig import direction
from tools.simulator.schema import Seed, Share, Table

EYEBALL_RADIUS_MM = 12.0
LASH_ROWS = {"upper": 130, "lower": 45}


class Subject(Table, frozen=True, kw_only=True):
    seed: Seed = 0
    eye: Literal["left", "right"] = "right"
    mascara: Share = 0.0
    lash_droop: Share = 0.0
    glasses: bool = False
    pupil_haze: Share = 0.0


class EyeState(msgspec.Struct, frozen=True, kw_only=True):
    """Gaze is the visual axis against the head: yaw positive right, pitch positive up."""

    yaw_deg: float = 0.0
    pitch_deg: float = 0.0
    pupil_mm: float = 4.0
    """The diameter of the real opening, which the cornea magnifies."""
    openness: float = 1.0
    slip_mm: tuple[float, float, float] = (0.0, 0.0, 0.0)
    removed: float = 0.0
    """0 while the headset is worn, 1 once it is off."""


def turn_towards(target: Floats) -> Floats:
    """The rotation that takes straight ahead to `target` with no torsion (Listing's law)."""
    x, y, z = target.tolist()
    bend = 1 / (1 + z)
    return np.array(
        [[1 - x * x * bend, -x * y * bend, x], [-x * y * bend, 1 - y * y * bend, y], [-x, -y, z]]
    )


class Anatomy:
    """Sizes vary around those of the usual two-sphere schematic eye."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        random = np.random.default_rng([subject.seed, 1])
        between = random.uniform
        self.nose_side = -1.0 if subject.eye == "right" else 1.0

        cornea_radius, limbus_radius = between(7.4, 8.2), between(5.6, 6.2)
        limbus_z = sqrt(EYEBALL_RADIUS_MM**2 - limbus_radius**2)
        cornea_z = limbus_z - sqrt(cornea_radius**2 - limbus_radius**2)
        self._globe = Globe(
            radius=EYEBALL_RADIUS_MM,
            cornea_radius=cornea_radius,
            cornea_z=cornea_z,
            limbus_radius=limbus_radius,
            iris_z=cornea_z + cornea_radius - between(3.3, 3.8),
            pupil_x=self.nose_side * between(0.0, 0.3),
            pupil_y=between(-0.05, 0.2),
            pupil_radius=2.0,
            pupil_albedo=between(0.008, 0.03) + 0.15 * subject.pupil_haze,
            sclera_albedo=between(0.5, 0.8),
        )
        # No pupil is a perfect circle: harmonics 2 to 6 of its radius, the first an ovality.
        sizes = np.array([0.012, 0.004, 0.002, 0.002, 0.001]) * between(0.3, 1.5, 5)
        self.ripples = sizes * np.exp(2j * np.pi * random.random(5))
        # The optical axis points some 5 degrees further from the nose than the line of sight.
        self._kappa = turn_towards(direction(-self.nose_side * between(3, 6.5), between(-2.5, 0)))

        self._upper_mm = between(3.8, 5.6)
        self._lower_mm = between(-6.2, -5.0)
        self._lids = Lids(
            half_width=between(12.5, 15.0),
            corner_y=between(-1.8, -0.6),
            slope=-self.nose_side * between(0.0, 0.11),
            skew=self.nose_side * between(0.0, 0.25),
            lower=0.0,
            gap=0.0,
            liner=between(0.25, 0.55) + 0.42 * subject.mascara,
            liner_width=between(0.5, 0.8) + 0.5 * subject.mascara,
        )
        self.lash_albedo = between(0.05, 0.2) * (1 - 0.9 * subject.mascara)
        self.iris = textures.iris(random, albedo=between(0.2, 0.45))
        self.skin, self.pores = textures.skin(random, self._upper_mm, self.nose_side)
        self.oiliness = between(0.05, 0.5)
        self.lashes = np.vstack([self._grow_lashes(random, lid) for lid in LASH_ROWS])
        # Rows of x, y and z on the lens, then width, height and brightness.
        glare = between((-9, -7, 19, 0.3, 0.25, 2), (9, 3, 21, 1.1, 0.7, 12), (3, 6))
        self.lens_glare = glare if subject.glasses else glare[:0]

    def _grow_lashes(self, random: np.random.Generator, lid: str) -> Floats:
        """Rows as `kernels.paint_lashes` reads them."""
        mascara, is_upper = self.subject.mascara, lid == "upper"
        count = round(LASH_ROWS[lid] * random.uniform(0.7, 1.2))
        across = random.uniform(-0.8, 0.95, count)
        # Neighbours lean together into tufts, and mascara glues them tighter.
        tuft = np.round(across * 11) / 11
        lean = 0.6 * across + 0.12 + (tuft - across) * (2 + 3 * mascara)
        lean += random.normal(0, 0.13 - 0.08 * mascara, count)
        longest = random.uniform(5.0, 7.5) if is_upper else random.uniform(2.8, 4.2)
        length = longest * (1 + 0.25 * mascara) * (1 - 0.4 * across**2)
        length *= random.uniform(0.5, 1.1, count)
        rise = random.uniform(-0.3, 0.0) - 0.9 * self.subject.lash_droop if is_upper else -0.5
        return np.column_stack(
            [
                np.full(count, float(is_upper)),
                -self.nose_side * across * self._lids.half_width,
                random.uniform(0.2, 0.9, count) + (0.0 if is_upper else 0.5),
                length,
                -self.nose_side * lean,
                rise + random.normal(0, 0.13, count),
                random.uniform(0.2, 0.5, count) * (1 if is_upper else -1),
                random.uniform(0.06, 0.14, count) * (1 + 2 * mascara) * (1 if is_upper else 0.6),
            ]
        )

    def rotation(self, state: EyeState) -> Floats:
        """From the eye's frame to the head's."""
        return turn_towards(direction(state.yaw_deg, state.pitch_deg)) @ self._kappa

    def globe(self, state: EyeState) -> Globe:
        return self._globe._replace(pupil_radius=state.pupil_mm / 2)

    def lids(self, state: EyeState) -> Lids:
        """The upper lid follows the gaze up and down, and does most of the closing."""
        upper = self._upper_mm + 0.14 * state.pitch_deg
        lower = self._lower_mm + 0.05 * state.pitch_deg
        return self._lids._replace(
            lower=lower + 1.2 * (1 - state.openness) - self._lids.corner_y,
            gap=max(upper - lower, 0.0) * state.openness,
        )
