"""The gaze kernels, as Python sees them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from calibration.mapping import Mapping, Placement
from calibration.records import Point
from edge.gaze import entry
from edge.gaze.lids import ABSENT, OPEN
from edge.gaze.report import Report
from edge.gaze.slip import SETTLED_US
from edge.gaze.workspace import GAIN, OUTPUT, SLIP, WORK
from edge.pupil import Pupil
from edge.settings import GazeSettings
from edge.vision.fixed import DEGREE, ONE, PX
from edge.vision.workspace import allocate
from hw.camera import Image

LONG_AGO_US = -(1 << 60)


class GazeEstimator:
    """One eye's events, and its gaze once it has a mapping. Give it what the tracker was given."""

    def __init__(self, settings: GazeSettings) -> None:
        self._work = allocate(WORK)
        self._update: Callable[..., Report] = entry.update
        self._stated_px_per_mm = settings.px_per_mm or 0.0
        self._store(PX, stated_px_per_mm=self._stated_px_per_mm)
        if settings.filter:
            self._store(OUTPUT, cutoff=settings.filter_cutoff_hz, beta=settings.filter_beta)
        self.calibrate(None)
        self.reset()

    def update(self, image: Image, time_us: int, pupil: Pupil) -> Report:
        if not pupil.found:
            return self._update(image, self._work, time_us, 0, 0, 0, 0, 0, 0, 0)
        return self._update(
            image,
            self._work,
            time_us,
            int(pupil.x_px * PX),
            int(pupil.y_px * PX),
            int(pupil.radius_px * PX),
            int(pupil.semi_major_px * PX),
            int(pupil.semi_minor_px * PX),
            int(pupil.angle_deg * DEGREE),
            int(pupil.confidence * ONE),
        )

    def move_to(self, left: int, top: int) -> None:
        """The next images start here in the frame."""
        self._store(1, left=left, top=top)

    def reset(self) -> None:
        """Forget the last frames, but not the slip."""
        self._store(1, lids=ABSENT, leaving=False, seen=0)
        self._store(LONG_AGO_US, searched_us=1, smoothed_us=1)

    def calibrate(self, mapping: Mapping | None, placement: Placement | None = None) -> None:
        """Without a placement, a mapping that has glints gives no gaze until they are found."""
        self._store(1, calibrated=mapping is not None, seen=0, surprise=0, smoothed_us=LONG_AGO_US)
        if mapping is None:
            self._store(PX, px_per_mm=self._stated_px_per_mm, glints=0)
            return
        self._store(1, glints=mapping.glints, knows_scale=mapping.knows_scale, biases=0, slip=0)
        self._store(
            1, slip_known=placement is not None or not mapping.glints, settled_us=SETTLED_US
        )
        self._store(PX, px_per_mm=mapping.px_per_mm, unit_radius=mapping.unit_radius_px)
        self._store(PX, origin=mapping.origin_px, slip_px=mapping.slip_px)
        self._store(GAIN, to_place=mapping.to_place, slip_gains=mapping.slip_gains)
        self._store(OUTPUT, coefficients=mapping.coefficients.T, limits=mapping.limits_deg)
        if placement is not None:
            self._store(SLIP, slip=placement.slip)
            self._store(PX, biases=placement.biases_px)

    @property
    def sees_pupil(self) -> bool:
        return bool(self._work["lids"][0] == OPEN)

    @property
    def follows_glints(self) -> bool:
        return bool(self._work["glints"][0])

    @property
    def placement(self) -> Placement | None:
        """None while the glints have yet to show where the headset sits."""
        work = self._work[0]
        if not work["slip_known"]:
            return None
        return Placement(work["slip"] / SLIP, work["biases"][: work["glints"]] / PX)

    def glints_px(self) -> list[Point]:
        """Those that the last frame's slip was corrected by, in the full frame."""
        work = self._work[0]
        seen = [glint for glint in range(work["glints"]) if work["seen"] >> glint & 1]
        return self._in_frame(work["glints_px"][seen])

    def spots_px(self, image: Image) -> list[Point]:
        """Every small highlight around the last pupil, glint or not, the nearest first."""
        work = self._work[0]
        count = entry.list_spots(image, self._work, *work["last"][:3].tolist())
        spots = work["spots"][:count]
        return self._in_frame(spots[abs(spots - work["last"][:2]).sum(axis=1).argsort()])

    def _in_frame(self, places: Any) -> list[Point]:
        left, top = int(self._work["left"][0]), int(self._work["top"][0])
        return [(x / PX + left, y / PX + top) for x, y in places.tolist()]

    def _store(self, unit: int, **fields: Any) -> None:
        """In the format whose 1.0 is `unit`. An array fills the first corner of its field."""
        for name, value in fields.items():
            corner: Any = (0, *(slice(size) for size in np.shape(value)))
            self._work[name][corner] = np.round(np.multiply(value, unit))
