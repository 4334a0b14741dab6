"""The real loop, with gaze on and a real pty, fed from frames in memory and timed."""

import gc
from contextlib import closing, contextmanager
from itertools import cycle, islice
from statistics import median
from time import perf_counter_ns

import numpy as np

from calibration.mapping import FIRST_GLINT, tabulate
from edge import Tracker
from edge.calibrator.jobs import Calibrated
from edge.loop import FrameLoop
from edge.settings import GazeSettings, Settings
from hw.camera import CameraMode, Frame
from hw.footage import open_footage
from hw.illuminator import ExternalLighting
from hw.serial_link import SerialLink
from tests.firmware.ptys import Pty
from tests.gaze.wearing import stored_profile

FPS = 200
PERIOD_US = 1_000_000 // FPS
SETTINGS = Settings(gaze=GazeSettings(filter=True))


def read_clip(path, most=300):
    with closing(open_footage(path, FPS).frames) as frames:
        return [frame.image for _, frame in islice(frames, most)]


class Transplant:
    """A simulated wearer's profile, moved and scaled onto a clip that has no calibration.

    Its gaze means nothing. Its glints are seldom where it expects them, so it keeps searching for
    them.
    """

    def __init__(self, images):
        pupils = [pupil for pupil in map(Tracker().update, images) if pupil.found]
        calibration = stored_profile().eyes[0]
        mapping = tabulate(calibration)
        scale = median(pupil.radius_px for pupil in pupils) / mapping.unit_radius_px
        coefficients = mapping.coefficients.copy()
        coefficients[:, FIRST_GLINT:] *= scale
        moved = mapping._replace(
            origin_px=np.median([(pupil.x_px, pupil.y_px) for pupil in pupils], axis=0),
            to_place=mapping.to_place / scale,
            slip_px=mapping.slip_px * scale,
            unit_radius_px=mapping.unit_radius_px * scale,
            px_per_mm=mapping.px_per_mm * scale,
            coefficients=coefficients,
            slip_gains=mapping.slip_gains / scale,
        )
        self._eyes = {0: Calibrated(calibration, moved)}

    def at_start(self, name, optics):
        return "transplant", self._eyes


class Replay:
    """Plays the images to and fro. It claims exposure control, so that metering is timed too."""

    def __init__(self, images, clock):
        self.mode = CameraMode(images[0].shape[1], images[0].shape[0], FPS)
        self.woke_ns = self.late_us = 0
        self._images, self._clock = cycle(images + images[-2:0:-1]), clock
        self._due_us = 0
        self._exposure = (0, 1.0)

    def capture(self, timeout_us):
        now_us = self._clock.now_us()
        # As from a sensor, frames that came while nobody waited are lost.
        self._due_us = max(self._due_us + PERIOD_US, now_us - PERIOD_US)
        self._clock.sleep_us(self._due_us - now_us)
        self.late_us = self._clock.now_us() - self._due_us
        self.woke_ns = perf_counter_ns()
        return Frame(next(self._images), self._due_us, *self._exposure)

    def set_exposure(self, exposure_us, gain):
        self._exposure = exposure_us, gain
        return True


@contextmanager
def timed_loop(images, profiles, clock, observers=(), listener=None):
    """Yields the loop, and a function that steps it through a number of frames.

    That returns microseconds for each: late in waking, from waking until the sample was written,
    and from waking until the step's end.
    """
    camera, written_ns = Replay(images, clock), []

    def play(count):
        rows = []
        for _ in range(count):
            loop.step()
            ends_ns = perf_counter_ns(), written_ns.pop()
            step_us, written_us = ((end - camera.woke_ns) / 1000 for end in ends_ns)
            rows.append((camera.late_us, written_us, step_us))
            pty.read()
        return np.array(rows)

    with closing(Pty()) as pty, closing(SerialLink(pty.path, 115_200, clock)) as link:
        loop = FrameLoop(
            SETTINGS,
            camera=camera,
            illuminator=ExternalLighting(),
            link=link,
            clock=clock,
            detector=Tracker(),
            observers=[lambda *_: written_ns.append(perf_counter_ns()), *observers],
            listener=listener,
            profiles=profiles,
        )
        gc.freeze()
        with loop:
            yield loop, play
