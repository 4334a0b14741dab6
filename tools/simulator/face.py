"""The face as one viewpoint sees it. It changes only when the headset moves."""

import cv2
import numpy as np

from tools.simulator import kernels
from tools.simulator.kernels import Floats, Image, Lids
from tools.simulator.rig import EYE_FRONT_MM, Rig, Viewpoint
from tools.simulator.subject import Anatomy
from tools.simulator.textures import SKIN_TEXELS, SKIN_TEXELS_PER_MM

GRID_COLUMNS = 48
"""The face is smooth, so it is traced this coarsely and interpolated."""


class Face:
    def __init__(self, anatomy: Anatomy, view: Viewpoint, led_power: float) -> None:
        self.view = view
        width, height = view.size
        step = max(2, round(max(view.size) / GRID_COLUMNS))
        columns, rows = ((np.arange(-1, n // step + 2) + 0.5) * step - 0.5 for n in view.size)
        grid = kernels.trace_face(view.pinhole, view.leds, anatomy.nose_side, columns, rows)
        off_axis = (columns - width / 2) ** 2 + (rows[:, None] - height / 2) ** 2
        grid[4] /= 1 + off_axis / view.focal_px**2  # the lens's vignetting
        grid[2:4] *= grid[4] * led_power
        grid[3] *= anatomy.oiliness

        planes = np.empty((5, height, width), np.float32)
        for plane, coarse in zip(planes, grid, strict=True):
            fine = cv2.resize(coarse, None, fx=step, fy=step)
            plane[:] = fine[step : step + height, step : step + width]
        self.position_mm = planes[:2]
        _, _, self._led_light, gloss, self._ambient_light = planes

        texel_x, texel_y = self.position_mm * SKIN_TEXELS_PER_MM + SKIN_TEXELS / 2
        self.skin, pores = (
            np.asarray(
                cv2.remap(texture, texel_x, texel_y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE),
                np.float32,
            )
            for texture in (anatomy.skin, anatomy.pores)
        )
        self._gloss = gloss * pores
        self._levels: tuple[float, float] | None = None
        self._lit = self._led_light, self._gloss

    def lit_by(self, led: float, ambient: float) -> tuple[Image, Image]:
        """The diffuse light on each pixel, and the skin's sheen."""
        if self._levels != (led, ambient):
            self._levels = led, ambient
            diffuse = cv2.addWeighted(self._led_light, led, self._ambient_light, ambient, 0)
            self._lit = np.asarray(diffuse, np.float32), self._gloss * np.float32(led)
        return self._lit

    def clearance_mm(self, lids: Lids, pixels: Floats) -> Floats:
        """How far inside the lids each pixel is; negative behind them or outside the frame."""
        return kernels.lid_clearance(self.position_mm, lids, pixels)


def led_power(rig: Rig) -> float:
    """What makes the light at the eye nominal, wherever the rig puts its LEDs."""
    leds = Viewpoint(rig, (1, 1)).leds
    return 1 / float(np.mean(1 / ((leds - EYE_FRONT_MM) ** 2).sum(axis=1)))
