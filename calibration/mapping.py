"""The eye model as polynomials, which a frame can afford and integers can evaluate.

There are six variables, each within about -1 to 1: the pupil's place on the eye (two), its
radius, and the headset's slip right, down and away. Lateral slip is measured by how far it moves
the picture, so that taking it from the pupil's position leaves little for the polynomials to do.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from calibration.eye import PUPIL_ORBIT_MM, Eyes, Floats, look
from calibration.records import MAX_PX_PER_MM, EyeCalibration

SLIP_UNIT_MM = 5.0
MAX_SLIP, MAX_PLACE = 1.2, 1.25
"""As variables. Further out, the polynomials are far from anything that they were fitted to."""
MARGIN_DEG = 12.0
"""How far beyond its outermost targets a calibration is trusted."""
DIAMETERS_MM = (1.5, 8.0)
MIN_FACING = 0.35
"""Past 70 degrees from the camera the pupil hardly moves, and is seldom seen."""
FIRST_GLINT = 3
"""The outputs are yaw, pitch, millimetres per radius, then each glint's x and y from the pupil."""
MAX_COEFFICIENT, MAX_FACTOR = 100_000, 100
_IMPOSSIBLE = "its eye cannot be seen by its camera"
_EXAMPLES = 1500
_DEGREES_OF_PLACE = (6, 3, 1)
"""In terms with none, one and two of the other variables."""

EXPONENTS = sorted(
    (
        (across, up, *others)
        for others in product(range(3), repeat=4)
        if sum(others) < len(_DEGREES_OF_PLACE)
        for across, up in product(range(max(_DEGREES_OF_PLACE) + 1), repeat=2)
        if across + up <= _DEGREES_OF_PLACE[sum(others)]
    ),
    key=sum,
)


def _last_step(exponents: tuple[int, ...]) -> tuple[int, int]:
    variable = next(index for index, power in enumerate(exponents) if power)
    lower = tuple(power - (index == variable) for index, power in enumerate(exponents))
    return EXPONENTS.index(lower), variable


STEPS = [_last_step(exponents) for exponents in EXPONENTS[1:]]
"""Each term after the constant is an earlier term times a variable."""


class Placement(NamedTuple):
    """How the headset sits."""

    slip: Floats
    biases_px: Floats
    """Where each glint is, from where the polynomials put it."""


class Mapping(NamedTuple):
    origin_px: Floats
    to_place: Floats
    """From the pupil's offset in pixels to the first two variables."""
    slip_px: float
    """How far a whole unit of lateral slip moves the picture."""
    unit_radius_px: float
    px_per_mm: float
    coefficients: Floats
    """Terms by outputs."""
    limits_deg: Floats
    """The least and the greatest yaw and pitch that are reported."""
    knows_scale: bool
    slip_gains: Floats
    """For each set of glints seen, as bits: from their errors in pixels to the slip's."""

    @property
    def glints(self) -> int:
        return (int(self.coefficients.shape[1]) - FIRST_GLINT) // 2

    def terms(self, centre_px: Floats, radius_px: Floats, slip: Floats) -> Floats:
        place = (centre_px - self.origin_px - slip[..., :2] * self.slip_px) @ self.to_place
        size = radius_px[..., None] / self.unit_radius_px - 1
        variables = np.concatenate([place, size, slip], -1).T
        terms = np.ones((len(EXPONENTS), *variables.shape[1:]))
        for term, (earlier, variable) in enumerate(STEPS, start=1):
            terms[term] = terms[earlier] * variables[variable]
        return terms.T

    def evaluate(self, centre_px: Floats, radius_px: float, slip: Floats) -> Floats:
        return self.terms(centre_px, np.array(radius_px), slip) @ self.coefficients

    def as_calibrated(self) -> Placement:
        return Placement(np.zeros(3), np.zeros((self.glints, 2)))


def tabulate(calibration: EyeCalibration) -> Mapping:
    """Fit the polynomials to the model's own pictures, over all gazes, pupil sizes and slips.

    Raises ValueError for a model that no eye before a camera could be.
    """
    try:
        with np.errstate(all="raise", under="ignore"):
            mapping = _tabulate(calibration)
    except (ArithmeticError, np.linalg.LinAlgError) as error:
        raise ValueError(_IMPOSSIBLE) from error
    factors = max(abs(mapping.to_place).max(), abs(mapping.slip_gains).max(initial=0))
    fits_integers = abs(mapping.coefficients).max() < MAX_COEFFICIENT and factors < MAX_FACTOR
    if not (fits_integers and 1 <= mapping.px_per_mm <= MAX_PX_PER_MM):
        raise ValueError(_IMPOSSIBLE)
    return mapping


def _tabulate(calibration: EyeCalibration) -> Mapping:
    eyes, optics = Eyes.of(calibration.model), calibration.optics
    targets = np.array([(each.yaw_deg, each.pitch_deg) for each in calibration.targets])
    limits = np.array([targets.min(axis=0) - MARGIN_DEG, targets.max(axis=0) + MARGIN_DEG])
    middle, half_range = limits.mean(axis=0), np.ptp(limits, axis=0) / 2

    random = np.random.default_rng(0)
    places = random.uniform(-1.05, 1.05, (_EXAMPLES, 2))
    slips = random.uniform(-1, 1, (_EXAMPLES, 3)) * random.uniform(0.2, 1, (_EXAMPLES, 1))
    diameters = random.uniform(*DIAMETERS_MM, _EXAMPLES)
    gazes = middle + places * half_range
    depth_mm = float(eyes.centre_mm[2])
    centres = (eyes.centre_mm + slips * np.array([SLIP_UNIT_MM, SLIP_UNIT_MM, 0])) * (
        1 + slips[:, 2:] * SLIP_UNIT_MM / depth_mm
    )
    view = look(eyes._replace(centre_mm=centres), optics, gazes, diameters)

    px_per_mm = float(eyes.focal_length_px) / (depth_mm - PUPIL_ORBIT_MM)
    slip_px = SLIP_UNIT_MM * px_per_mm
    # Accuracy is spent where the eye mostly is, rather than on the margins.
    weights = (view.facing > MIN_FACING) * view.facing / (0.3 + (places**4).sum(axis=1))
    offsets = np.column_stack([view.centre_px - slips[:, :2] * slip_px, np.ones(_EXAMPLES)])
    affine = np.linalg.lstsq(offsets * weights[:, None], places * weights[:, None], rcond=None)[0]
    mapping = Mapping(
        origin_px=-affine[2] @ np.linalg.inv(affine[:2]),
        to_place=affine[:2],
        slip_px=slip_px,
        unit_radius_px=float(view.radius_px.mean()),
        px_per_mm=px_per_mm,
        coefficients=np.empty(0),
        limits_deg=limits,
        knows_scale=calibration.knows_scale,
        slip_gains=np.empty(0),
    )
    glints = (view.glints_px - view.centre_px[:, None]).reshape(_EXAMPLES, -1)
    outputs = np.column_stack([gazes, diameters / view.radius_px * mapping.unit_radius_px, glints])
    terms = mapping.terms(view.centre_px, view.radius_px, slips)
    terms *= weights[:, None]
    # By the normal equations, which need little memory: this runs in the firmware at its start.
    fitted = np.linalg.solve(terms.T @ terms, terms.T @ (outputs * weights[:, None]))
    mapping = mapping._replace(coefficients=fitted)
    return mapping._replace(slip_gains=_slip_gains(mapping))


def _slip_gains(mapping: Mapping) -> Floats:
    nudge = 0.05
    still, *nudged = (
        mapping.evaluate(mapping.origin_px, mapping.unit_radius_px, slip)[FIRST_GLINT:]
        for slip in np.eye(4, 3, -1) * nudge
    )
    seen = (np.arange(1 << mapping.glints)[:, None] >> np.arange(mapping.glints)) & 1
    slopes = (np.array(nudged) - still) / nudge * np.repeat(seen, 2, axis=1)[:, None]
    # Depth stays as it was where one glint, or a close pair, cannot show it.
    stiffness = np.diag([1e-6, 1e-6, 1e-2]) * mapping.px_per_mm**2
    return np.asarray(np.linalg.solve(slopes @ slopes.swapaxes(1, 2) + stiffness, slopes), float)
