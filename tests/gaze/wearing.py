"""A simulated wearer before the real loop, at a frame rate that keeps tests quick."""

from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

import pytest
from msgspec.structs import replace

from calibration.profile import decode
from edge.calibrator.profiles import FixedProfile
from edge.methods import make_detector
from pupilwire import Refused
from tools.calibrating import procedure
from tools.calibrating.guides import SteeredEye
from tools.evaluation.trials import error_deg
from tools.simulator.behaviour import Habits
from tools.simulator.device import DEFAULT_SETTINGS
from tools.simulator.host import VirtualHost
from tools.simulator.population import stating
from tools.simulator.scenario import Scenario
from tools.targets import pattern

QUICK = replace(DEFAULT_SETTINGS, camera=replace(DEFAULT_SETTINGS.camera, fps=30))
CALM = Scenario(behaviour=Habits(gaze="fixate", blinks_per_minute=0))
STATED = stating(QUICK, CALM.rig)
STATED = replace(STATED, gaze=replace(STATED.gaze, focal_length_px=300.0))
STORED = Path(__file__).with_name("profile-1.json")
"""The default wearer's under STATED, as version 1 wrote it."""
CORNERS = [(-18, 18), (18, 18), (18, -18), (-18, -18)]


def stored_profile():
    return decode(STORED.read_text())


def wear(scenario=CALM, settings=STATED, profiles=None, fps=None):
    if fps:
        settings = replace(settings, camera=replace(settings.camera, fps=fps))
    host = VirtualHost(scenario, settings, make_detector("default"), profiles)
    host.listen(0.3)
    return host


def wear_calibrated(**options):
    return wear(profiles=FixedProfile(stored_profile()), **options)


def guide(host):
    return SteeredEye(host.steer, print)


def look_at(host, yaw, pitch):
    """The last that was received, once the eye has landed."""
    guide(host).show((yaw, pitch))
    return host.listen(0.25)[-1]


def corner_error_deg(host):
    return fmean(error_deg(look_at(host, *corner)) for corner in CORNERS)


def calibrate(host, count=5, **options):
    return procedure.calibrate(host, guide(host), pattern(count, 18), **options)


@contextmanager
def refused(reason):
    with pytest.raises(Refused) as caught:
        yield
    assert caught.value.reason is reason
