"""One camera, with the eyes that it shows and whether it is delivering."""

import logging
from collections.abc import Sequence

from edge.exposure import ExposureControl
from edge.pipeline import Pipeline
from hw.camera import Camera, EndOfFrames, Frame
from hw.clock import Clock
from hw.errors import CameraError, CameraLost
from pupilwire import Fault

STALL_US = 200_000
STALL_FRAMES = 3
"""The camera has stalled after the longer of these two."""
FIRST_FRAME_US = 1_000_000
QUIET_SHARE = 0.75
"""Of a frame period: no frame is expected for this long after the last."""

log = logging.getLogger(__name__)


class Feed:
    def __init__(
        self, camera: Camera, pipelines: Sequence[Pipeline], exposure: ExposureControl, clock: Clock
    ) -> None:
        self.camera = camera
        self.pipelines = pipelines
        self.exposure = exposure
        self.fault: Fault | None = None
        self.ended: EndOfFrames | CameraLost | None = None
        """Set once no frame can ever come."""
        self.frames = 0
        self.drops = 0
        self.turn_us = clock.now_us()
        """From when this camera is worth waiting on."""
        self.fault_sample_due_us = self.turn_us
        self._clock = clock
        self._quiet_us = round(QUIET_SHARE * 1e6 / camera.mode.fps)
        self._stall_us = max(STALL_US, round(STALL_FRAMES * 1e6 / camera.mode.fps))
        self._deadline_us = self.turn_us + FIRST_FRAME_US + self._stall_us

    def shows(self, eye: int) -> bool:
        return any(pipeline.eye == eye for pipeline in self.pipelines)

    def capture(self, wait_us: int) -> Frame | None:
        """`fault` then says whether a missing frame is more than late."""
        frame = None if self.ended else self._capture(wait_us)
        now_us = self._clock.now_us()
        if frame is None:
            self.turn_us = now_us + 1
            if self.fault is None and now_us >= self._deadline_us:
                self._fail(Fault.CAMERA_STALLED, "the camera has stopped sending frames")
            return None
        self.frames += 1
        self.drops += frame.dropped
        self.turn_us, self._deadline_us = now_us + self._quiet_us, now_us + self._stall_us
        if self.fault is not None:
            log.info("%s", self._named("the camera is back"))
            self.fault = None
        return frame

    def _capture(self, wait_us: int) -> Frame | None:
        try:
            frame = self.camera.capture(wait_us)
        except EndOfFrames as end:
            self.ended = end
        except CameraLost as error:
            self.ended = error
            self._fail(Fault.CAMERA_FAILED, str(error))
        except CameraError as error:
            self._fail(Fault.CAMERA_FAILED, str(error))
        else:
            if self.fault is not None and frame is None:
                self.fault = Fault.CAMERA_STALLED
            return frame
        return None

    def _fail(self, fault: Fault, cause: str) -> None:
        if self.fault is None:
            log.error("%s", self._named(cause))
            for pipeline in self.pipelines:
                pipeline.reset()
        self.fault = fault

    def _named(self, text: str) -> str:
        return f"second eye: {text}" if self.pipelines[0].eye else text
