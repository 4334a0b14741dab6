from itertools import pairwise

import pytest

from edge import schema
from edge.loop import SecondEye
from edge.settings import Roi, Settings
from hw.camera import EndOfFrames
from hw.clock import VirtualClock
from hw.errors import CameraError, CameraLost, PupiledgeError
from pupilwire import Fault, Reason, State
from pupilwire import messages as m
from tests.firmware.rig import HEIGHT, SPOT, WIDTH, Rig, SpotDetector, SteadyCamera

OTHER_SPOT = (30, 20)


def two_cameras(second_fps=200, phase_us=1700, baud=460_800):
    clock = VirtualClock(phase_us)
    second = SteadyCamera(clock, second_fps)
    second.image[SPOT[::-1]], second.image[OTHER_SPOT[::-1]] = 9, 0
    clock.sleep_us(phase_us)
    rig = Rig(clock=clock, baud=baud, loop={"second_eye": SecondEye(SpotDetector(), second)})
    return rig, second


def one_frame(layout):
    rig = Rig(both_eyes=layout, baud=460_800, loop={"second_eye": SecondEye(SpotDetector())})
    rig.camera.image[OTHER_SPOT[::-1]] = 0
    return rig


def by_eye(samples):
    return [[sample for sample in samples if sample.eye == eye] for eye in (0, 1)]


def places(samples):
    return {(sample.x_px, sample.y_px) for sample in samples}


@pytest.mark.parametrize("second_fps", [200, 120, 30])
@pytest.mark.parametrize("phase_us", [0, 300, 2500, 4700])
def test_two_cameras_each_get_a_prompt_sample_for_every_frame(second_fps, phase_us):
    rig, _ = two_cameras(second_fps, phase_us)
    rig.run(0.1)
    first, second = by_eye(rig.samples(2))
    assert (places(first), places(second)) == ({SPOT}, {OTHER_SPOT})
    for samples, fps in ((first, 200), (second, second_fps)):
        assert len(samples) == pytest.approx(2 * fps, abs=1)
        assert all(b.sequence == a.sequence + 1 for a, b in pairwise(samples))
        assert max(sample.age_us for sample in samples) <= 510


@pytest.mark.parametrize("layout", ["side_by_side", "stacked"])
def test_one_frame_gives_a_sample_for_each_half(layout):
    rig = one_frame(layout)
    first, second = by_eye(rig.samples(1))
    assert (places(first), places(second)) == ({OTHER_SPOT}, {SPOT})
    assert [each.capture_time_us for each in first] == [each.capture_time_us for each in second]
    assert rig.ask(m.GetInfo(1)).eyes == 2
    assert rig.status().frame_rate_hz == pytest.approx(200, abs=1)


def test_an_eye_that_closes_leaves_the_other_tracked():
    rig = one_frame("side_by_side")
    rig.camera.image[OTHER_SPOT[::-1]] = 9
    first, second = by_eye(rig.samples(10))
    assert not any(sample.found for sample in first)
    assert all(sample.found for sample in second)
    assert rig.led.level == 0.1


@pytest.mark.parametrize("error", [None, CameraError("gone"), CameraLost("hung"), EndOfFrames()])
def test_a_failed_camera_leaves_the_other_streaming_and_lit(error):
    rig, camera = two_cameras()
    rig.run(0.1)
    camera.silent, camera.error = True, error
    rig.run(0.25)
    first, second = by_eye(rig.samples(2))
    assert len(first) == pytest.approx(400, abs=1)
    assert all(sample.found and sample.age_us <= 510 for sample in first)
    assert {sample.state for sample in second} == {State.FAULT}
    assert rig.status().faults & (Fault.CAMERA_STALLED | Fault.CAMERA_FAILED)
    assert rig.led.level == 0.1
    assert rig.ask(m.GetPreview(1, 1, 40, 0, 50, eye=1)).reason == Reason.NO_IMAGE

    rig.camera.silent = True
    rig.run(0.25)
    assert rig.led.level == 0


def test_a_camera_that_returns_is_tracked_again():
    rig, camera = two_cameras()
    camera.error = CameraError("gone")
    rig.run(1)
    camera.error = None
    assert places(by_eye(rig.samples(0.1))[1][1:]) == {OTHER_SPOT}
    assert not rig.status().faults


def test_the_loop_ends_only_when_both_cameras_have():
    rig, camera = two_cameras()
    camera.error = CameraLost("hung")
    rig.run(1)
    rig.camera.error = CameraLost("hung too")
    with pytest.raises(CameraLost):
        rig.run(1)


def test_eyes_share_a_slow_link_equally(caplog):
    rig, _ = two_cameras(baud=115_200)
    first, second = by_eye(rig.samples(2))
    assert len(first) == pytest.approx(len(second), abs=2)
    assert len(first) > 270
    assert "link.baud = 230400 or link.rate_hz = 143" in caplog.text


def test_commands_reach_the_eye_that_they_name():
    rig, camera = two_cameras()
    config = rig.ask(m.SetRoi(1, 8, 4, 64, 48, eye=1))
    assert (config.eye, config.roi_x, config.roi_width) == (1, 8, 64)
    assert rig.ask(m.GetConfig(2)).roi_width == WIDTH
    tracker = rig.loop.settings.tracker
    assert (tracker.roi, tracker.second_roi) == (None, Roi(8, 4, 64, 48))
    rig.ask(m.SetExposure(3, 700, 2.0, eye=1))
    assert (rig.camera.exposure, camera.exposure) == (None, (700, 2.0))
    offset = OTHER_SPOT[1] * WIDTH + OTHER_SPOT[0]
    rig.ask(m.GetPreview(4, 1, 255, 0, 1, eye=1))
    assert rig.ask(m.GetPreview(5, 1, 255, offset, 1, eye=1)).pixels == b"\0"


def test_clearing_an_roi_goes_back_to_that_eyes_half():
    rig = one_frame("side_by_side")
    rig.ask(m.SetRoi(1, 0, 0, 64, 48, eye=1))
    config = rig.ask(m.ClearRoi(2, eye=1))
    assert (config.roi_x, config.roi_width, config.roi_height) == (WIDTH // 2, WIDTH // 2, HEIGHT)


def test_an_eye_that_is_not_there_is_refused():
    assert Rig().ask(m.SetRoi(1, 0, 0, 64, 48, eye=1)).reason == Reason.NO_SUCH_EYE


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[camera]\nsecond_source = 'sim'\n[tracker]\nboth_eyes = 'stacked'", "not both"),
        ("[tracker]\nsecond_roi = {x = 0, y = 0, width = 64, height = 64}", "second_roi needs"),
        ("[tracker]\nboth_eyes = true", "side_by_side"),
    ],
)
def test_settings_that_make_no_two_eyes_name_the_cause(text, cause, tmp_path):
    with pytest.raises(PupiledgeError, match=cause):
        schema.parse(text, Settings, tmp_path)
