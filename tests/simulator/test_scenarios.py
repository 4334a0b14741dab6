import numpy as np
import pytest

from hw.errors import PupiledgeError
from tools.simulator import cues
from tools.simulator.behaviour import Behaviour, Habits
from tools.simulator.scenario import BUILT_IN, load_scenario


def states(behaviour, times):
    return [behaviour.advance(time) or behaviour.state_at(time) for time in times]


@pytest.mark.parametrize(("size", "slowest", "fastest"), [(5, 200, 350), (20, 450, 700)])
def test_saccades_keep_to_the_main_sequence_and_land_on_target(size, slowest, fastest):
    behaviour = Behaviour(Habits(), 0)
    behaviour.obey(cues.Look(yaw_deg=size, for_s=2), 0)
    yaws = np.array([state.yaw_deg for state in states(behaviour, np.arange(2000) / 1000)])
    assert slowest < np.diff(yaws).max() * 1000 < fastest
    assert np.abs(yaws[100:] - size).max() < 0.1


def test_pursuit_is_smooth_and_wide():
    seen = states(Behaviour(Habits(gaze="pursuit"), 0), np.arange(50, 600) / 100)
    yaws = [state.yaw_deg for state in seen]
    assert np.ptp(yaws) > 25
    assert np.abs(np.diff(yaws)).max() * 100 < 25


def test_behaviour_does_not_depend_on_the_frame_rate():
    slow, fast = (states(Behaviour(Habits(), 4), np.arange(10 * hz) / hz) for hz in (20, 200))
    assert slow == fast[::10]
    assert min(state.openness for state in fast) == 0


def test_built_in_scenarios_load():
    assert {"fixation", "saccades", "blinks", "faults"} <= set(BUILT_IN)
    assert all(load_scenario(name).description for name in BUILT_IN)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[rig]\nroll = 3", "rig.roll"),
        ("[behaviour]\npupil_mm = 40", "behaviour.pupil_mm must be a number from 1 to 9"),
        ("[rig]\nfov_deg = nan", "rig.fov_deg"),
        ('[[cue]]\ndo = "wink"', "cue[1].do must be one of look"),
        ('[[cue]]\ndo = "blink"\n[[cue]]\ndo = "look"\nyaw = 3', "cue[2].yaw"),
        ('[[cue]]\ndo = "slip"', "offset_mm"),
        ('[[cue]]\ndo = "blink"\nat_s = 11', "cue[1].at_s must be under duration_s"),
    ],
)
def test_a_mistake_names_its_key(tmp_path, text, named):
    (path := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(PupiledgeError) as caught:
        load_scenario(str(path))
    assert named in str(caught.value)
    assert "mine.toml" in str(caught.value)
