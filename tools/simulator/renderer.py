"""One frame of one wearer, through one rig."""

import logging
import threading
from math import ceil, hypot, radians

import cv2
import numpy as np
from numpy.typing import NDArray

from tools.simulator import kernels, optics
from tools.simulator.face import Face, led_power
from tools.simulator.kernels import Floats, Lids, Pinhole
from tools.simulator.rig import Rig, Viewpoint
from tools.simulator.sensor import Exposure, Sensor, SensorModel
from tools.simulator.subject import Anatomy, EyeState, Subject
from tools.simulator.truth import Truth, find_truth

SIDE_LIMITS_PX = (32, 4096)
PUPIL_ORBIT_MM = 10.5
BLUR_STEP_PX = 1.5
"""A moving eye is drawn once for each such step, which the lens's own blur then joins up."""
MOST_BLUR_STEPS = 12
GLINT_SIGMA_MM = 0.075
GLINT_PEAK = 36.0
"""Shared among the LEDs; well into saturation."""
LASH_SIGMA_MM = 0.04

log = logging.getLogger(__name__)


class Renderer:
    def __init__(
        self,
        size: tuple[int, int] = (320, 240),
        subject: Subject | None = None,
        rig: Rig | None = None,
        sensor: Sensor | None = None,
    ) -> None:
        """`size` is width and height."""
        least, most = SIDE_LIMITS_PX
        if not all(least <= side <= most for side in size):
            raise ValueError(
                f"a frame's sides are {least} to {most} pixels, not {size[0]}x{size[1]}"
            )
        self.size = size
        self.rig = rig or Rig()
        self.anatomy = Anatomy(subject or Subject())
        self._sensor = SensorModel(sensor or Sensor())
        self._led_power = led_power(self.rig)
        self._faces: dict[tuple[float, ...], Face] = {}
        self._layers = np.empty((5, size[1], size[0]), np.float32)

    def truth(self, state: EyeState) -> Truth:
        return find_truth(self.anatomy, self._face(state), state)

    def render(
        self,
        state: EyeState,
        exposure: Exposure | None = None,
        noise_seed: int | tuple[int, ...] = 0,
        sweep: tuple[EyeState, EyeState] | None = None,
    ) -> NDArray[np.uint8]:
        """`state` is at mid-exposure; `sweep`, the states at its start and end, blurs motion."""
        exposure = exposure or Exposure()
        start, end = sweep or (state, state)
        anatomy, face = self.anatomy, self._face(state)
        view, lids, globe = face.view, anatomy.lids(state), anatomy.globe(state)
        albedo, opening, highlights, lash_shade, radiance = self._layers
        lid_travel_mm = abs(anatomy.lids(end).gap - anatomy.lids(start).gap)

        edge_mm = hypot(1.5 * view.pixel_mm, 0.12, lid_travel_mm)
        kernels.paint_lids(albedo, opening, face.skin, face.position_mm, lids, edge_mm)
        highlights[:] = 0
        rotations = self._rotations(state, start, end, view)
        share = 1 / len(rotations)
        for rotation in rotations:
            camera = Pinhole(rotation.T @ view.origin, rotation.T @ view.pinhole.rays)
            kernels.paint_eyeball(
                albedo, opening, camera, globe, anatomy.ripples, anatomy.iris, view.pixel_mm, share
            )
            pixels, on_cornea = optics.corneal_reflections(view, globe, rotation)
            if self.rig.glints:
                self._paint_glints(face, lids, pixels, on_cornea, exposure.led * share)
        self._paint_lashes(view, lids, lid_travel_mm)

        lighting, sheen = face.lit_by(exposure.led, exposure.ambient)
        kernels.compose(
            radiance, albedo, opening, highlights, lash_shade, lighting, sheen, anatomy.lash_albedo
        )
        for *point, width_mm, height_mm, peak in anatomy.lens_glare:
            x, y = view.project(np.array(point))
            for spread, strength in ((1.0, peak), (3.5, 0.015 * peak)):
                scale = spread / view.pixel_mm
                kernels.paint_spot(
                    radiance, x, y, width_mm * scale, height_mm * scale, strength * exposure.led
                )
        return self._sensor.capture(radiance, exposure, np.random.default_rng(noise_seed))

    def _face(self, state: EyeState) -> Face:
        pose = (*state.slip_mm, state.removed)
        if pose not in self._faces:
            view = Viewpoint(self.rig, self.size, state.slip_mm, state.removed)
            self._faces = {pose: Face(self.anatomy, view, self._led_power)}
        return self._faces[pose]

    def _rotations(
        self, state: EyeState, start: EyeState, end: EyeState, view: Viewpoint
    ) -> list[Floats]:
        """Instants spread evenly over the exposure, and centred on `state`."""
        yaw, pitch = end.yaw_deg - start.yaw_deg, end.pitch_deg - start.pitch_deg
        travel_px = radians(hypot(yaw, pitch)) * PUPIL_ORBIT_MM / view.pixel_mm
        count = min(max(ceil(travel_px / BLUR_STEP_PX), 1), MOST_BLUR_STEPS)
        offsets = ((step + 0.5) / count - 0.5 for step in range(count))
        return [
            self.anatomy.rotation(
                EyeState(yaw_deg=state.yaw_deg + yaw * at, pitch_deg=state.pitch_deg + pitch * at)
            )
            for at in offsets
        ]

    def _paint_glints(
        self, face: Face, lids: Lids, pixels: Floats, on_cornea: Floats, led: float
    ) -> None:
        highlights = self._layers[2]
        sharp_px = GLINT_SIGMA_MM / face.view.pixel_mm
        clearances = face.clearance_mm(lids, pixels)
        for (x, y), inside_mm, clearance_mm in zip(pixels, on_cornea, clearances, strict=True):
            # Past the limbus the rough sclera smears a glint out, and then loses it.
            sigma = hypot(sharp_px * (1 + 1.5 * kernels.smoothstep(0.2, -0.4, inside_mm)), 0.5)
            peak = GLINT_PEAK * led / len(pixels) ** 0.75 * (sharp_px / sigma) ** 2
            peak *= kernels.smoothstep(-0.1, 0.1, clearance_mm)
            peak *= kernels.smoothstep(-1.2, 0.0, inside_mm)
            kernels.paint_spot(highlights, x, y, sigma, sigma, peak)
            kernels.paint_spot(highlights, x, y, 3 * sigma, 3 * sigma, 0.004 * peak)

    def _paint_lashes(self, view: Viewpoint, lids: Lids, lid_travel_mm: float) -> None:
        shade, anatomy = self._layers[3], self.anatomy
        shade[:] = 0
        kernels.paint_lashes(
            shade, view.origin, view.to_pixel, anatomy.lashes, lids, anatomy.nose_side
        )
        shade *= np.float32(view.focal_px)
        sigma = hypot(LASH_SIGMA_MM, lid_travel_mm / 4) / view.pixel_mm
        taps = 2 * ceil(2 * sigma) + 1
        cv2.GaussianBlur(shade, (taps, taps), sigma, dst=shade)


def prepare_kernels(renderer: Renderer) -> None:
    """Load them, or compile them with a notice, so that the first real frame is on time."""
    notice = threading.Timer(2, log.info, ["Preparing the simulator's renderer."])
    notice.start()
    try:
        renderer.render(EyeState())
        renderer.truth(EyeState())
    finally:
        notice.cancel()
