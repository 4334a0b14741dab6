"""The arithmetic, on the simulator's geometric truth, which shares no code with it."""

import numpy as np
import pytest
from msgspec.structs import replace

from calibration.eye import angle_between_deg
from calibration.fit import fit
from calibration.fixation import Look, summarise
from calibration.mapping import tabulate
from calibration.records import Fixation, Optics
from pupilwire import Reason
from tests.gaze.wearing import refused
from tools.simulator.population import wearer
from tools.simulator.renderer import Renderer
from tools.simulator.subject import EyeState
from tools.targets import pattern, validation

SCENARIO = wearer(4)
RENDERER = Renderer((320, 240), SCENARIO.subject, SCENARIO.rig)
UNSTATED = Optics(320, 240)
STATED = Optics(320, 240, SCENARIO.rig.focal_length_px(320), SCENARIO.rig.leds_mm)


def fixation(target, looked_at=None):
    yaw, pitch = looked_at or target
    seen = RENDERER.truth(EyeState(yaw_deg=yaw, pitch_deg=pitch))
    shape = seen.semi_major_px, seen.semi_minor_px, seen.angle_deg
    return Fixation(*target, (seen.x_px, seen.y_px), *shape, tuple(filter(None, seen.glints_px)))


def worst_error_deg(calibration):
    mapping, checks = tabulate(calibration), [fixation(target) for target in validation(25)]
    gazes = [mapping.evaluate(np.array(c.centre_px), c.radius_px, np.zeros(3))[:2] for c in checks]
    return angle_between_deg(gazes, validation(25)).max()


NINE = [fixation(target) for target in pattern(9, 20)]


@pytest.mark.parametrize("count", [5, 9, 25])
def test_any_pattern_gives_the_gaze_between_its_targets(count):
    calibration = fit(0, [fixation(target) for target in pattern(count, 20)], STATED)
    assert worst_error_deg(calibration) < 0.3  # The goal for a whole device.
    assert (len(calibration.model.leds_mm), calibration.knows_scale) == (2, True)


def test_a_targets_error_comes_from_a_fit_without_it():
    fixations = [*NINE[:-1], fixation((20, -20), looked_at=(21, -20))]
    # Fitted to it as well, the model would bend towards a corner and show half the error.
    assert fit(0, fixations, STATED).targets[-1].error_deg == pytest.approx(0.94, abs=0.15)


def test_a_missed_target_is_left_out_and_named():
    calibration = fit(0, [fixation((-20, 20), looked_at=(-12, 17)), *NINE[1:]], STATED)
    assert [each.used for each in calibration.targets] == [False] + [True] * 8
    assert worst_error_deg(calibration) < 0.3


@pytest.mark.parametrize(
    ("fixations", "reason"),
    [
        (NINE[:4], Reason.TOO_FEW_TARGETS),
        ([fixation((step, step / 2)) for step in range(-20, 21, 8)], Reason.TARGETS_IN_LINE),
        ([fixation(target, (0, 0)) for target in pattern(9, 20)], Reason.POOR_FIT),
        ([fixation(t, (t[0], 0.01)) for t in pattern(9, 20)], Reason.POOR_FIT),
        (
            [fixation(t, pattern(9, 20)[n * 4 % 9]) for n, t in enumerate(pattern(9, 20))],
            Reason.POOR_FIT,
        ),
    ],
    ids=["four", "in line", "staring", "only across", "wrong order"],
)
def test_a_degenerate_or_poor_fit_is_refused(fixations, reason):
    with refused(reason):
        fit(0, fixations, STATED)


def test_highlights_that_do_not_follow_the_eye_are_no_glints():
    random = np.random.default_rng(0)
    still = np.array(NINE[4].centre_px) + random.uniform(-45, 45, (8, 2))
    glare = tuple(map(tuple, still.tolist()))
    cluttered = [replace(each, spots_px=glare + each.spots_px) for each in NINE]
    assert len(fit(0, cluttered, UNSTATED).model.leds_mm) == 2
    assert not fit(0, [replace(each, spots_px=glare) for each in NINE], UNSTATED).model.leds_mm


@pytest.mark.parametrize("leds_mm", [(), ((0, -25, 2), (0, 25, 2))], ids=["none", "wrong"])
def test_without_the_true_geometry_glints_still_serve_but_give_no_scale(leds_mm):
    calibration = fit(0, NINE, replace(STATED, leds_mm=leds_mm))
    assert (len(calibration.model.leds_mm), calibration.knows_scale) == (2, False)


def test_stray_frames_do_not_move_a_fixation():
    pupils = [(50, 60, 12, 10, 179), (50, 60, 12, 10, 1)] * 4 + [(90, 20, 30, 5, 70)]
    spots = [[(3, 4)], [(3, 4), (-9, 9)], [(3, 4)]]
    summary = summarise(Look((1, 2), pupils, spots))
    assert (summary.centre_px, summary.spots_px) == ((50, 60), ((53, 64),))
    assert (summary.semi_major_px, summary.semi_minor_px) == pytest.approx((12, 10), abs=0.01)
