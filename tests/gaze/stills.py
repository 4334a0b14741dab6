"""A pipeline shown the default wearer, one chosen picture at a time."""

from calibration.mapping import tabulate
from edge import Tracker
from edge.pipeline import Pipeline
from hw.camera import Frame
from tests.gaze.wearing import stored_profile
from tools.simulator.renderer import Renderer
from tools.simulator.subject import EyeState


class Stills:
    def __init__(self, gaze=None, calibrated=True):
        self.renderer = Renderer()
        self.pipeline = Pipeline(Tracker(), gaze=gaze)
        self.time_us = 0
        if calibrated:
            self.pipeline.calibrate(tabulate(stored_profile().eyes[0]))

    def render(self, **state):
        eye = EyeState(**state)
        return self.renderer.render(eye, noise_seed=self.time_us), self.renderer.truth(eye)

    def hold(self, image, seconds, period_us=5000):
        """The last sample."""
        for _ in range(round(seconds * 1e6 / period_us)):
            self.time_us += period_us
            self.frame = Frame(image, self.time_us)
            sample = self.pipeline.measure(self.frame)
        return sample

    def show(self, seconds=0.005, **state):
        return self.hold(self.render(**state)[0], seconds)
