import tracemalloc
from math import dist
from statistics import fmean

import numpy as np
import pytest
from msgspec.structs import replace

from edge import Tracker
from edge.settings import GazeSettings
from pupilwire import Event, State, Status
from tests.firmware.rig import Rig, only
from tests.gaze.stills import Stills
from tests.gaze.wearing import CALM, QUICK, look_at, wear, wear_calibrated
from tools.evaluation.trials import error_deg
from tools.simulator.population import wearer


def blinks(received):
    return [each.sample for each in received if each.sample.events & Event.BLINK]


@pytest.mark.parametrize(("seed", "fps"), [(1, 30), (2, 60), (6, 30)])
def test_only_a_blink_is_a_blink(seed, fps):
    host = wear(replace(wearer(seed), behaviour=CALM.behaviour), QUICK, fps=fps)
    for mishap, seconds in (("remove", 1.2), ("dead_led", 0.7), ("glare", 0.7)):
        host.steer(do=mishap, for_s=0.3)
        assert not [each for each in host.listen(seconds) if each.sample.state is State.EYE_CLOSED]
        host.listen(0.3)
        host.steer(do="blink")
        flagged = blinks(host.listen(0.4))
        assert {(each.state, each.openness, each.found) for each in flagged} == {
            (State.EYE_CLOSED, 0, False)
        }


def test_glare_over_the_pupil_is_no_lid():
    stills = Stills(calibrated=False)
    image, truth = stills.render()
    stills.hold(image, 0.3)
    x, y = round(truth.x_px), round(truth.y_px)
    image[y - 50 : y + 50, x - 60 : x + 60] = 255
    assert stills.hold(image, 0.05).state is State.LOST


def test_a_long_closure_stays_closed_through_the_leds_probes_but_is_no_blink():
    host = wear(fps=20)
    host.steer(do="blink", for_s=7)
    received = host.listen(7)[3:]
    assert {each.sample.state for each in received} == {State.EYE_CLOSED}
    assert blinks(received[:5]) and not blinks(received[12:])
    assert host.listen(2)[-1].sample.found


def test_closed_for_an_hour_then_open():
    stills, rig = Stills(), Rig(fps=2)
    rig.loop._feeds[0].pipelines[0]._detector = Tracker()
    rig.camera.image, shut = stills.render()[0], stills.render(openness=0)[0]
    opened = rig.camera.image
    rig.run(2)
    rig.camera.image = shut
    rig.run(10)

    def wait(seconds):
        for _ in range(seconds * 2):
            rig.clock.sleep_us(495_000)
            while not rig.loop.step():
                pass
            rig.link.sent.clear()

    wait(3300)
    tracemalloc.start()
    wait(300)
    grown, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert grown < 20_000
    messages = rig.run(3)
    assert len(only(Status, messages)) in (2, 3)
    assert {getattr(each, "state", State.EYE_CLOSED) for each in messages} == {State.EYE_CLOSED}
    rig.camera.image = opened
    assert rig.samples(1)[0].found


def test_under_a_closing_lid_each_sample_is_accurate_or_has_no_pupil():
    host = wear_calibrated(fps=60)
    received = []
    for depth in (0.3, 0.45, 0.55, 0.65, 0.75):
        host.steer(do="blink", depth=depth, for_s=0.15)
        received += host.listen(0.4)
    found = sorted(
        (each for each in received if each.sample.found), key=lambda each: each.sample.confidence
    )
    errors_px = [dist((s.x_px, s.y_px), (truth.x_px, truth.y_px)) for s, truth in found]
    assert min(each.truth.visible for each in found) < 0.7 and len(found) < len(received)
    assert max(errors_px) < 0.25 * found[0].truth.radius_px
    assert fmean(errors_px[: len(found) // 4]) > fmean(errors_px[len(found) // 4 :])
    assert fmean(error_deg(each) or 0 for each in found) < 0.5
    shares = np.array([(each.sample.openness, each.truth.visible) for each in found])
    assert np.corrcoef(shares.T)[0, 1] > 0.8


@pytest.mark.parametrize("calibrated", [False, True])
def test_a_saccade_lies_between_two_fixations(calibrated):
    host = (wear_calibrated if calibrated else wear)(fps=200)
    assert look_at(host, 0, 0).sample.events == Event.FIXATION
    host.steer(do="look", yaw_deg=8)
    received = host.listen(0.25)
    moving = [each for each in received if 1 < each.truth.state.yaw_deg < 7]
    assert {each.sample.events for each in moving} == {Event.SACCADE}
    assert {each.sample.events for each in received[-20:]} == {Event.FIXATION}


def test_a_pursuit_is_neither():
    stills = Stills()
    samples = [stills.hold(stills.render(yaw_deg=step / 5)[0], 0.02, 20_000) for step in range(30)]
    assert {each.events for each in samples[15:]} == {Event(0)}


def test_the_filter_steadies_the_gaze_passes_a_saccade_and_leaves_the_pupil():
    def run(gaze):
        stills = Stills(gaze)
        stills.show(0.5)
        yaws = [0] * 60 + [1, 4, 8, 12, 14, 15, 15]
        return [stills.show(yaw_deg=yaw) for yaw in yaws]

    raw, smooth = run(None), run(GazeSettings(filter=True))
    assert [each.x_px for each in raw] == [each.x_px for each in smooth]
    raw_jitter, jitter = (np.diff([s.yaw_deg for s in each[:60]]).std() for each in (raw, smooth))
    assert jitter < raw_jitter / 4
    assert smooth[-1].yaw_deg == pytest.approx(raw[-1].yaw_deg, abs=0.3)


@pytest.mark.parametrize("pupil_mm", [2.5, 6])
@pytest.mark.parametrize("gaze", [(8, -18), (-20, 15)], ids=["facing", "foreshortened"])
def test_the_diameter_does_not_depend_on_the_gaze(pupil_mm, gaze):
    stills = Stills()
    stills.show(0.1, pupil_mm=pupil_mm)
    sample = stills.show(0.1, yaw_deg=gaze[0], pitch_deg=gaze[1], pupil_mm=pupil_mm)
    assert sample.diameter_mm == pytest.approx(pupil_mm, rel=0.06)  # Corneas differ by about 3%.


def test_no_millimetres_without_a_scale_and_no_pupil_of_an_impossible_size():
    def sample(px_per_mm):
        return Stills(GazeSettings(px_per_mm=px_per_mm), calibrated=False).show()

    assert sample(None).found and sample(None).diameter_mm is None
    assert sample(9.4).diameter_mm == pytest.approx(4, rel=0.06)
    assert sample(3).state is sample(50).state is State.LOST
