"""Waits for one eye to rest on one target, and keeps the frames in which it does."""

from math import dist
from statistics import median

from calibration.fixation import Look
from calibration.records import Point
from edge.pipeline import Pipeline
from hw.camera import Frame
from pupilwire import Event, Reason, Sample

REACTION_US = 250_000
"""An eye takes about this long to set off for a new target."""
STEADY_US = 400_000
MIN_FRAMES = 4
SPOTS_INTERVAL_US = 70_000
PATIENCE_US = 4_000_000
SAME_PLACE_RADII = 0.09
"""About a degree, for a pupil of the usual size."""
NEW_TARGET_DEG = 4
"""For a target this far from the last, an eye that has not moved is not yet looking."""


class Watch:
    def __init__(self, target_deg: Point, now_us: int, before: Look | None = None) -> None:
        self.look = Look(target_deg, [], [])
        self.done = False
        self.failure = Reason.NO_PUPIL
        """What to say if it is never done."""
        moved = before and dist(before.target_deg, target_deg) >= NEW_TARGET_DEG
        self._old_place = before.pupils[-1][:2] if before and moved else None
        self._start_us = now_us + REACTION_US
        self._gazes: list[Point] = []
        self._last_us: int | None = None
        self._steady_us = self._spots_due_us = 0

    def gaze_deg(self) -> Point | None:
        """What the samples said, if most of them had a gaze."""
        if 2 * len(self._gazes) < len(self.look.pupils):
            return None
        yaws, pitches = zip(*self._gazes, strict=True)
        return median(yaws), median(pitches)

    def observe(self, frame: Frame, sample: Sample, pipeline: Pipeline) -> None:
        """A blink only pauses it. A move to another place starts it again."""
        if self.done or frame.capture_time_us < self._start_us:
            return
        last_us, self._last_us = self._last_us, None
        if not sample.found:
            return
        self.failure = Reason.NO_FIXATION
        pupil = (
            *(place := (sample.x_px or 0.0, sample.y_px or 0.0)),
            *(sample.semi_major_px or 0.0, sample.semi_minor_px or 0.0, sample.angle_deg or 0.0),
        )
        near_px = SAME_PLACE_RADII * (sample.radius_px or 0.0)
        pupils = self.look.pupils
        if not sample.events & Event.FIXATION:
            return
        if self._old_place and dist(place, self._old_place) < near_px:
            return
        if pupils and dist(place, pupils[len(pupils) // 2][:2]) > near_px:
            self.look, self._gazes = Look(self.look.target_deg, [], []), []
            self._steady_us = self._spots_due_us = 0
        elif last_us is not None:
            self._steady_us += frame.capture_time_us - last_us
        self._last_us = frame.capture_time_us
        self.look.pupils.append(pupil)
        if sample.yaw_deg is not None and sample.pitch_deg is not None:
            self._gazes.append((sample.yaw_deg, sample.pitch_deg))
        if self._steady_us >= self._spots_due_us:
            self._spots_due_us = self._steady_us + SPOTS_INTERVAL_US
            spots = pipeline.spots_px(frame)
            self.look.spots_px.append([(x - place[0], y - place[1]) for x, y in spots])
        self.done = self._steady_us >= STEADY_US and len(self.look.pupils) >= MIN_FRAMES
