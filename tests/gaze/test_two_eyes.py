from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from edge import Tracker
from edge.calibrator.profiles import ProfileFolder
from edge.calibrator.worker import InlineWorker
from edge.loop import SecondEye
from hw.camera import CameraMode
from pupilwire import Reason, Refused
from pupilwire.calibrating import CalibrationCalls
from pupilwire.messages import Refusal
from tests.firmware import rig
from tests.gaze.wearing import refused
from tools.calibrating.procedure import calibrate
from tools.simulator.renderer import Renderer
from tools.simulator.rig import Rig as Mounting
from tools.simulator.subject import EyeState, Subject
from tools.targets import pattern

EYES = (
    Renderer(),
    Renderer(subject=Subject(seed=1, eye="left"), rig=Mounting(azimuth_deg=-8, roll_deg=180)),
)


@cache
def picture(yaw, pitch, left_openness):
    states = (EyeState(yaw_deg=yaw, pitch_deg=pitch, openness=each) for each in (1, left_openness))
    return np.hstack([eye.render(state) for eye, state in zip(EYES, states, strict=True)])


class Pair(CalibrationCalls):
    """Both eyes in one frame: the controller, and the guide too."""

    def __init__(self, folder, monkeypatch):
        monkeypatch.setattr(rig, "SpotDetector", Tracker)
        monkeypatch.setattr(rig, "CameraMode", lambda _w, _h, fps: CameraMode(640, 240, fps))
        parts = {"second_eye": SecondEye(Tracker()), "worker": InlineWorker()}
        self.rig = rig.Rig(
            50, both_eyes="side_by_side", loop=parts | {"profiles": ProfileFolder(folder)}
        )
        self.left_openness, self.tell, self._id = 1, print, 0
        self.show((0, 0))

    def show(self, target):
        self.rig.camera.image = picture(*target, self.left_openness)
        return target

    def gazes(self, target):
        self.show(target)
        return {each.eye: (each.yaw_deg, each.pitch_deg) for each in self.rig.samples(0.3)}

    def _request(self, command, expected):
        self._id += 1
        reply = self.rig.ask(replace(command, id=self._id))
        if isinstance(reply, Refusal):
            raise Refused(reply.reason)
        return reply

    def pause(self, seconds):
        self.rig.run(seconds)


def test_one_session_calibrates_both_eyes_and_one_can_be_redone_alone(tmp_path, monkeypatch):
    pair, right = Pair(tmp_path, monkeypatch), pytest.approx((9, -6), abs=0.5)
    assert calibrate(pair, pair, pattern(9, 18), name="").calibrated_eyes == 0b11
    assert pair.gazes((9, -6)) == {0: right, 1: right}

    pair.left_openness = 0
    with refused(Reason.NO_PUPIL):
        calibrate(pair, pair, pattern(5, 18))
    calibrate(pair, pair, pattern(5, 18), eye=0, name="")
    assert [len(pair.target_errors(eye)) for eye in (0, 1)] == [5, 9]
    assert pair.gazes((9, -6)) == {0: right, 1: (None, None)}
    assert Pair(tmp_path, monkeypatch).gazes((9, -6)) == {0: right, 1: right}
