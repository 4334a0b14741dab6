"""The arithmetic that is too slow for the loop."""

from collections.abc import Sequence
from typing import NamedTuple

from calibration.fit import fit
from calibration.fixation import Look, summarise
from calibration.mapping import Mapping, Placement, tabulate
from calibration.profile import Profile
from calibration.recentre import recentre
from calibration.records import EyeCalibration, Optics
from pupilwire import Reason, Refused


class Calibrated(NamedTuple):
    calibration: EyeCalibration
    mapping: Mapping


ByEye = dict[int, Calibrated]


def fit_eyes(looks: dict[int, list[Look]], optics: Sequence[Optics]) -> ByEye:
    try:
        fitted = [fit(eye, list(map(summarise, its)), optics[eye]) for eye, its in looks.items()]
        return {each.eye: Calibrated(each, tabulate(each)) for each in fitted}
    except ValueError:
        raise Refused(Reason.POOR_FIT) from None


def recentre_eyes(eyes: dict[int, tuple[Mapping, Look, float]]) -> dict[int, Placement]:
    """Each comes with the depth of its slip so far."""
    return {
        eye: recentre(mapping, summarise(look), depth)
        for eye, (mapping, look, depth) in eyes.items()
    }


def usable_eyes(profile: Profile, optics: Sequence[Optics]) -> ByEye:
    """Those calibrated for these cameras. Raises ValueError for an impossible eye."""
    return {
        each.eye: Calibrated(each, tabulate(each))
        for each in profile.eyes
        if each.eye < len(optics) and each.optics == optics[each.eye]
    }
