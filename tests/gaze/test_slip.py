import numpy as np
import pytest
from msgspec.structs import replace

from calibration.mapping import tabulate
from edge.settings import Roi
from pupilwire import Reason
from tests.gaze.stills import Stills
from tests.gaze.wearing import (
    CALM,
    QUICK,
    STATED,
    calibrate,
    corner_error_deg,
    guide,
    look_at,
    refused,
    stored_profile,
    wear,
    wear_calibrated,
)
from tools.calibrating import procedure
from tools.evaluation.trials import error_deg
from tools.simulator.population import without_glints

GOAL_DEG = 0.5
"""Uncorrected, these slips would cost about 10 degrees."""


def hide(image, glint_px):
    x, y = map(round, glint_px)
    image[y - 4 : y + 5, x - 4 : x + 5] = image[y, x - 7]


@pytest.mark.parametrize("eyes_shut", [False, True])
@pytest.mark.parametrize("offset_mm", [[1.2, -1.5, 0.5], [0, 0, -2], [-3, 1, 1.5]])
def test_glints_cancel_a_slip(offset_mm, eyes_shut):
    host = wear_calibrated()
    if eyes_shut:
        host.steer(do="blink", for_s=0.25)
        host.listen(0.1)
    host.steer(do="slip", offset_mm=offset_mm)
    host.listen(0.5)
    assert corner_error_deg(host) < GOAL_DEG


def test_a_headset_put_back_askew_gives_no_gaze_until_it_is_right():
    host = wear_calibrated()
    host.steer(do="remove", for_s=0.3)
    host.listen(0.45)
    host.steer(do="slip", offset_mm=[2, 2, 0])
    seated = [each for each in host.listen(1) if each.truth.state.removed == 0]
    assert all((error_deg(each) or 0) < 1.5 for each in seated[2:])
    assert error_deg(seated[-1]) < GOAL_DEG


def test_a_dead_led_leaves_the_slip_as_it_was():
    host = wear_calibrated()
    host.steer(do="dead_led", for_s=1.5)
    assert all((error_deg(each) or 0) < 2 for each in host.listen(2))


@pytest.mark.parametrize("hidden", [[0], [1], [0, 1]])
def test_no_jump_when_glints_vanish(hidden):
    stills = Stills()
    image, truth = stills.render(yaw_deg=-14, pitch_deg=10, slip_mm=(1.0, 1.0, 0.0))
    before = stills.hold(image, 1.0)
    assert len(stills.pipeline.glints_px(stills.frame)) == 2
    for led in hidden:
        hide(image, truth.glints_px[led])
    first, later = stills.hold(image, 0.005), stills.hold(image, 1.0)
    assert len(stills.pipeline.glints_px(stills.frame)) == 2 - len(hidden)
    assert first.yaw_deg == pytest.approx(before.yaw_deg, abs=0.05)
    assert (later.yaw_deg, later.pitch_deg) == pytest.approx((-14, 10), abs=GOAL_DEG)


def test_a_stored_profile_gives_no_gaze_until_its_glints_show():
    stills = Stills()
    image, _ = stills.render()
    sample = stills.hold(np.minimum(image, 110), 0.5)
    assert sample.found and sample.yaw_deg is None
    assert stills.hold(image, 0.1).yaw_deg == pytest.approx(0, abs=GOAL_DEG)


def test_an_roi_does_not_move_the_gaze():
    roi = replace(STATED.tracker, roi=Roi(61, 33, 200, 170))
    assert corner_error_deg(wear_calibrated(settings=replace(STATED, tracker=roi))) < 0.3


def test_without_glints_one_target_restores_the_edges_too_but_not_in_a_blink():
    host = wear(without_glints(CALM), QUICK)
    assert not calibrate(host).glint_eyes
    # Across the camera's view: one target cannot show a slip along it.
    host.steer(do="slip", offset_mm=[1.45, -1.3, -0.6])
    assert error_deg(look_at(host, 0, 0)) > 8
    host.steer(do="blink", for_s=0.3)
    host.listen(0.15)
    with refused(Reason.NO_PUPIL):
        host.recentre()
    host.listen(0.5)
    host.recentre(*guide(host).show((5, -5)))
    assert corner_error_deg(host) < GOAL_DEG


def test_the_guided_recentre_outlasts_a_blink():
    host = wear_calibrated()
    epoch = host.listen(0.1)[-1].sample.calibration_epoch
    host.steer(do="blink", for_s=0.3)
    host.listen(0.15)
    procedure.recentre(host, guide(host))
    assert host.listen(0.1)[-1].sample.calibration_epoch != epoch


def test_with_glints_a_recentre_holds_and_an_absurd_one_is_refused():
    host = wear_calibrated()
    guide(host).show((1, 0))
    host.recentre(0, 0)
    host.listen(2)
    assert look_at(host, 11, 0).sample.yaw_deg == pytest.approx(10, abs=0.3)
    with refused(Reason.SLIPPED_TOO_FAR):
        host.recentre(-40, 0)


def test_a_lone_glint_is_not_taken_for_one_that_the_calibration_lacks():
    (eye,) = stored_profile().eyes
    stills, one_led = Stills(), replace(eye.model, leds_mm=eye.model.leds_mm[:1])
    stills.pipeline.calibrate(tabulate(replace(eye, model=one_led)))
    image, truth = stills.render()
    assert stills.hold(image, 0.2).yaw_deg == pytest.approx(0, abs=GOAL_DEG)
    hide(image, truth.glints_px[0])
    assert stills.hold(image, 0.5).yaw_deg == pytest.approx(0, abs=GOAL_DEG)


def test_a_headset_pulled_off_loses_its_gaze_before_that_is_far_wrong():
    host = wear_calibrated(fps=200)
    look_at(host, 15, 12)
    host.steer(do="remove", for_s=0.1)
    errors = [error for error in map(error_deg, host.listen(0.2)) if error is not None]
    assert errors and max(errors) < 8  # Glints could only cancel the first few millimetres.


def test_a_pupil_that_is_being_bared_gives_no_gaze_and_leaves_the_slip():
    stills = Stills()
    before = stills.show(0.3, pupil_mm=4)
    slip = stills.pipeline.placement.slip
    sliver = stills.show(pupil_mm=3, slip_mm=(0, 0.3, 0))
    assert before.yaw_deg is not None and sliver.found and sliver.yaw_deg is None
    assert (stills.pipeline.placement.slip == slip).all()
