"""Calibration as a controller drives it: rendered frames, the real loop and the real wire."""

import pytest
from msgspec.structs import replace

from edge.calibrator.profiles import ProfileFolder
from pupilwire import CalibrationState, Reason, TargetRole
from pupilwire import calibration as wire
from pupilwire.text import sample_line
from tests.firmware.rig import Rig
from tests.gaze.wearing import (
    CALM,
    QUICK,
    calibrate,
    corner_error_deg,
    guide,
    look_at,
    refused,
    wear,
    wear_calibrated,
)
from tools.sample_csv import MONITOR_HEADER, monitor_row
from tools.simulator.rig import Rig as Mounting
from tools.targets import pattern, validation


@pytest.mark.parametrize(("roll_deg", "mirrored"), [(0, True), (90, False), (200, True)])
def test_up_and_right_is_positive_however_the_camera_is_mounted(roll_deg, mirrored):
    host = wear(replace(CALM, rig=Mounting(roll_deg=roll_deg, mirrored=mirrored)), QUICK)
    assert look_at(host, 10, 5).sample.yaw_deg is None
    calibrate(host)
    sample = look_at(host, 10, 5).sample
    row = dict(zip(MONITOR_HEADER.split(","), monitor_row(sample).split(","), strict=True))
    for gaze in (
        (sample.yaw_deg, sample.pitch_deg),
        sample_line(sample).split(b",")[9:11],
        (row["yaw_deg"], row["pitch_deg"]),
    ):
        assert tuple(map(float, gaze)) == pytest.approx((10, 5), abs=0.5)


def test_a_whole_session_with_blinks_outlives_a_reboot(tmp_path):
    blinking = replace(CALM, behaviour=replace(CALM.behaviour, blinks_per_minute=60))
    host = wear(blinking, profiles=ProfileFolder(tmp_path))
    report = calibrate(host, checks=validation(18)[:2], name="Desk_2")
    assert (report.state, report.unsaved, report.profile) == (
        CalibrationState.CALIBRATED,
        False,
        "Desk_2",
    )
    # A corner that is held out of only five targets is a long way from the rest.
    assert report.error_deg < 1 and report.validation_error_deg < 0.3
    errors = host.target_errors()
    assert [(each.yaw_deg, each.pitch_deg) for each in errors] == pattern(5, 18) + validation(18)[
        :2
    ]
    assert [each.role for each in errors] == [TargetRole.FITTED] * 5 + [TargetRole.VALIDATION] * 2
    host.steer(do="reboot", for_s=0.1)
    assert any(each.sample.yaw_deg is not None for each in host.listen(0.8)[-12:])
    assert host.calibration().profile == "Desk_2"


def test_commands_out_of_order_and_bad_targets_leave_the_last_calibration():
    host = wear_calibrated()
    for call in (host.fit_calibration, lambda: host.add_target(0, 0)):
        with refused(Reason.OUT_OF_ORDER):
            call()
    assert host.begin_calibration().state is CalibrationState.COLLECTING
    with refused(Reason.TOO_FEW_TARGETS):
        host.fit_calibration()
    with refused(Reason.OUT_OF_ORDER):
        host.save_calibration()
    with refused(Reason.OUT_OF_RANGE):
        host.add_target(46, 0)
    for step in (-20, -10, 0, 10, 20):
        host.add_target(*guide(host).show((step, step)))
    with refused(Reason.TARGETS_IN_LINE):
        host.fit_calibration()
    assert corner_error_deg(host) < 0.3
    assert host.listen(0.1)[-1].sample.calibration_epoch == 1


def test_a_fit_that_fails_validation_cannot_be_saved_and_a_cancel_undoes_it():
    host = wear_calibrated()
    host.begin_calibration()
    for yaw, pitch in pattern(5, 15):  # As if the screen were off to one side.
        guide(host).show((yaw + 4, pitch))
        host.add_target(yaw, pitch)
    assert host.fit_calibration().unsaved
    assert host.validate_target(*guide(host).show((0, 8))).validation_error_deg == pytest.approx(
        4, abs=0.4
    )
    with refused(Reason.POOR_FIT):
        host.save_calibration()
    fitted_epoch = host.listen(0.1)[-1].sample.calibration_epoch
    assert not host.cancel_calibration().unsaved
    assert corner_error_deg(host) < 0.3
    assert fitted_epoch == 2 != host.listen(0.1)[-1].sample.calibration_epoch


def test_a_target_waits_for_the_eye_to_arrive_and_rest():
    host = wear(
        replace(CALM, behaviour=replace(CALM.behaviour, gaze="pursuit", range_deg=25)), fps=15
    )
    host.begin_calibration()
    with refused(Reason.NO_FIXATION):
        host.add_target(0, 0)
    host.steer(do="look", for_s=60)
    host.add_target(0, 0)
    with refused(Reason.NO_FIXATION):
        host.add_target(10, 0)
    host.steer(do="camera_stall", for_s=60)
    with refused(Reason.NO_PUPIL):
        host.add_target(10, 0)
    assert host.calibration().targets == 1


def test_a_repeat_only_reports_and_another_command_must_wait():
    rig = Rig()
    rig.ask(wire.BeginCalibration(1))
    assert rig.ask(wire.AddTarget(2, 5, 5)).busy
    assert rig.ask(wire.AddTarget(2, 5, 5)).command_id == 2
    assert rig.ask(wire.AddTarget(3, 0, 0)).reason is Reason.BUSY
    assert not rig.ask(wire.CancelCalibration(4)).busy


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (wire.Recentre(1), Reason.NOT_CALIBRATED),
        (wire.ValidateTarget(1, 0, 0), Reason.NOT_CALIBRATED),
        (wire.SaveCalibration(1), Reason.NOT_CALIBRATED),
        (wire.GetTargetError(1, 0), Reason.NOT_CALIBRATED),
        (wire.BeginCalibration(1, 0b10), Reason.NO_SUCH_EYE),
    ],
)
def test_what_needs_a_calibration_or_a_second_eye_is_refused(command, reason):
    assert Rig().ask(command).reason is reason


def test_the_status_gives_the_state():
    rig = Rig()
    assert rig.status().calibration_state is CalibrationState.UNCALIBRATED
    rig.ask(wire.BeginCalibration(1))
    assert rig.status().calibration_state is CalibrationState.COLLECTING
