"""From light to grey levels."""

from functools import cache
from typing import Annotated

import cv2
import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from tools.simulator import kernels
from tools.simulator.kernels import Image
from tools.simulator.schema import Table

ELECTRONS_PER_US = 1.1
"""From a white surface under the nominal light."""
TONE_STEPS = 1 << 14
NOISE_POOL = 1 << 20


class Sensor(Table, frozen=True, kw_only=True):
    full_well_e: Annotated[float, Meta(ge=100, le=1e9)] = 4000.0
    read_noise_e: Annotated[float, Meta(ge=0, le=1000)] = 5.0
    gamma: Annotated[float, Meta(ge=1, le=3)] = 2.0
    defocus_px: Annotated[float, Meta(ge=0.3, le=30)] = 0.7
    noise: Annotated[float, Meta(ge=0, le=20)] = 1.0


class Exposure(msgspec.Struct, frozen=True, kw_only=True):
    """Light is in multiples of the nominal, which exposes well with these defaults."""

    time_us: float = 2000.0
    gain: float = 1.0
    led: float = 1.0
    ambient: float = 0.01
    glare: float = 0.0
    """Light that reaches the sensor without forming an image."""


@cache
def _noise_pool() -> Image:
    """Drawing a number for each pixel would cost as much as the rest of the frame."""
    return np.random.default_rng(0).standard_normal(NOISE_POOL, dtype=np.float32)


class SensorModel:
    def __init__(self, sensor: Sensor) -> None:
        self._sensor = sensor
        pool = _noise_pool()
        self._noise = pool if sensor.noise == 1 else pool * np.float32(sensor.noise)
        levels = 255 * np.linspace(0, 1, TONE_STEPS) ** (1 / sensor.gamma)
        self._tone_curve = np.round(levels).astype(np.uint8)

    def capture(
        self, radiance: Image, exposure: Exposure, random: np.random.Generator
    ) -> NDArray[np.uint8]:
        """Blurs `radiance` in place."""
        sensor = self._sensor
        height, width = radiance.shape
        taps = 2 * int(3 * sensor.defocus_px + 0.5) + 1
        cv2.GaussianBlur(radiance, (taps, taps), sensor.defocus_px, dst=radiance)
        electrons = ELECTRONS_PER_US * exposure.time_us
        lens_flare = 0.015 * float(radiance[::8, ::8].clip(max=2).mean())
        return kernels.digitise(
            radiance,
            electrons,
            electrons * (exposure.glare + lens_flare),
            float(sensor.read_noise_e**2),
            exposure.gain * TONE_STEPS / sensor.full_well_e,
            self._noise,
            random.integers(NOISE_POOL - width, size=height),
            self._tone_curve,
        )
