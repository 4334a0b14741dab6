"""The kernels' formats, and all their memory: one record for each eye."""

import numpy as np

from calibration.mapping import EXPONENTS, FIRST_GLINT
from calibration.records import MAX_LEDS

UNIT_BITS = 14
"""The polynomials' variables and terms."""
OUTPUT_BITS = 12
"""Their coefficients and outputs: degrees, millimetres and pixels."""
SLIP_BITS = 28
"""The slip, which is averaged over hundreds of frames."""
GAIN_BITS = 24
"""Small factors that take pixels to variables."""

UNIT = 1 << UNIT_BITS
OUTPUT = 1 << OUTPUT_BITS
SLIP = 1 << SLIP_BITS
GAIN = 1 << GAIN_BITS

MAX_SPOTS = 32
SCENE_SIDE = 8
MAX_OUTPUTS = FIRST_GLINT + 2 * MAX_LEDS


def _scalars(names: str) -> list[tuple[str, type]]:
    return [(name, np.int64) for name in names.split()]


_CALIBRATION = [
    *_scalars("calibrated knows_scale glints px_per_mm stated_px_per_mm slip_px unit_radius"),
    ("origin", np.int64, 2),
    ("to_place", np.int64, (2, 2)),
    ("limits", np.int64, (2, 2)),
    ("biases", np.int64, (MAX_LEDS, 2)),
    ("coefficients", np.int32, (MAX_OUTPUTS, len(EXPONENTS))),
    ("slip_gains", np.int32, (1 << MAX_LEDS, 3, 2 * MAX_LEDS)),
]
_MAPPING = [
    ("variables", np.int64, len(EXPONENTS[0])),
    ("terms", np.int32, len(EXPONENTS)),
    ("outputs", np.int64, MAX_OUTPUTS),
]
_SLIP = [
    *_scalars("slip_known seen settled_us surprise searched_us spot_count"),
    ("slip", np.int64, 3),
    ("glints_px", np.int64, (MAX_LEDS, 2)),
    ("spots", np.int64, (MAX_SPOTS, 2)),
]
_EVENTS = [
    *_scalars("lids pupil_grey iris_grey glare_grey usual_radius open_us scene_us familiar_us"),
    *_scalars("clear_us leaving steady_us"),
    ("last", np.int64, 6),
    ("scene", np.int32, SCENE_SIDE**2),
    ("usual_scene", np.int32, SCENE_SIDE**2),
    ("quick", np.int64, 2),
    ("slow", np.int64, 2),
]
_SMOOTHING = [
    *_scalars("cutoff beta smoothed_us"),
    ("smoothed", np.int64, 2),
    ("velocity", np.int64, 2),
]
WORK = np.dtype(
    [*_scalars("left top time_us"), *_MAPPING, *_SLIP, *_EVENTS, *_SMOOTHING, *_CALIBRATION],
    align=True,
)
