"""Plain advice on focus, exposure and framing."""

from collections.abc import Sequence
from enum import StrEnum
from statistics import median
from typing import NamedTuple

from edge.exposure import TARGET
from pupilwire import Config, LedState, Sample, State, Status
from tools.viewer.quality import Quality

SOFT_EDGE_PX = 5.0
SOFT_EDGE_RADII = 0.22
"""An edge wider than both is soft. Simulated errors begin to grow here."""
DARK_GREY = TARGET // 2
BRIGHT_GREY = 225
CLIPPED_SHARE = 0.1
"""Far more than glints cover."""
SMALL_RADIUS_PX = 5.0
MARGIN_RADII = 1.5
"""With its usual centre nearer than this to an edge, a glance takes the pupil out of view."""
STEADY_SHARE = 0.7
"""Of samples that have a pupil; a blink costs less."""


class Level(StrEnum):
    GOOD = "good"
    POOR = "poor"
    UNKNOWN = "unknown"


class Hint(NamedTuple):
    level: Level
    reading: str
    advice: str


def focus(
    qualities: Sequence[Quality], samples: Sequence[Sample], whole_frames: bool | None
) -> Hint:
    if whole_frames is False:
        return Hint(Level.UNKNOWN, "", "Measuring it needs whole frames, from the local socket.")
    edges = [quality.edge_px for quality in qualities if quality.edge_px]
    radii = [sample.radius_px for sample in samples if sample.radius_px]
    if not edges or not radii:
        return Hint(Level.UNKNOWN, "", "It is measured on the pupil's edge, once there is one.")
    reading = f"edge {median(edges):.1f} px"
    if median(edges) > max(SOFT_EDGE_PX, SOFT_EDGE_RADII * median(radii)):
        return Hint(Level.POOR, reading, "Soft. Turn the lens until this number is least.")
    return Hint(Level.GOOD, reading, "The pupil's edge is sharp.")


def exposure(qualities: Sequence[Quality], config: Config, status: Status | None) -> Hint:
    if not qualities:
        return Hint(Level.UNKNOWN, "", "There is no picture to measure.")
    grey = median(quality.grey for quality in qualities)
    clipped = median(quality.clipped_share for quality in qualities)
    reading = f"grey {grey:.0f}, {clipped:.0%} clipped"
    if grey > BRIGHT_GREY or clipped > CLIPPED_SHARE:
        fix = "shade the eye from sunlight" if config.auto_exposure else "shorten the exposure"
        return Hint(Level.POOR, reading, f"Too bright. Lower the LED, or {fix}.")
    if grey >= DARK_GREY:
        return Hint(Level.GOOD, reading, "The eye is well lit.")
    if status and status.led_state == LedState.NOT_CONFIGURED:
        fix = "Light the eye: the LED stays off until its settings are stated."
    elif config.auto_exposure:
        fix = "Raise the LED, and check that it works and points at the eye."
    else:
        fix = "Lengthen the exposure, or raise the gain or the LED."
    return Hint(Level.POOR, reading, f"Too dark. {fix}")


def framing(samples: Sequence[Sample], config: Config) -> Hint:
    seen = [sample for sample in samples if sample.state is not State.FAULT]
    if not seen:
        return Hint(Level.UNKNOWN, "", "There are no frames to judge.")
    pupils = [(each.x_px or 0, each.y_px or 0, each.radius_px or 0) for each in seen if each.found]
    reading = f"pupil in {len(pupils) / len(seen):.0%}"
    if not pupils:
        return Hint(Level.POOR, reading, "Aim the camera at the open eye, and the ROI around it.")
    x, y, radius = map(median, zip(*pupils, strict=True))
    margin, side = min(
        (x - config.roi_x, "left"),
        (config.roi_x + config.roi_width - x, "right"),
        (y - config.roi_y, "top"),
        (config.roi_y + config.roi_height - y, "bottom"),
    )
    if margin < MARGIN_RADII * radius:
        advice = f"The pupil is near the {side} edge. Re-aim the camera, or widen the ROI."
    elif radius < SMALL_RADIUS_PX:
        advice = "The pupil is only a few pixels wide. Move closer, or use larger frames."
    elif len(pupils) < STEADY_SHARE * len(seen):
        advice = "The pupil is often lost. Look from lower down, clear of lashes and glare."
    else:
        return Hint(Level.GOOD, reading, "The pupil has room to move.")
    return Hint(Level.POOR, reading, advice)
