"""Samples as VRChat's eye-tracking messages: https://docs.vrchat.com/docs/osc-eye-tracking."""

from typing import NamedTuple

from pupilwire import Sample, State

CENTRE_GAZE = "/tracking/eye/CenterPitchYaw"
BOTH_GAZES = "/tracking/eye/LeftRightPitchYaw"
EYELIDS = "/tracking/eye/EyesClosedAmount"


class OscMessage(NamedTuple):
    address: str
    values: list[float]


def eye_messages(left: Sample | None, right: Sample | None) -> list[OscMessage]:
    """What the samples do not hold is left unsaid; VRChat then takes over after ten seconds."""
    eyes = [sample for sample in (left, right) if sample]
    messages = []
    if gazes := [gaze for sample in eyes if (gaze := _pitch_and_yaw(sample))]:
        address = BOTH_GAZES if len(gazes) == 2 else CENTRE_GAZE
        messages.append(OscMessage(address, [angle for gaze in gazes for angle in gaze]))
    if closures := [closure for sample in eyes if (closure := _closure(sample)) is not None]:
        # One value drives both lids, and a wink should not shut them.
        messages.append(OscMessage(EYELIDS, [min(closures)]))
    return messages


def _pitch_and_yaw(sample: Sample) -> tuple[float, float] | None:
    """VRChat's pitch is positive down."""
    if sample.yaw_deg is None or sample.pitch_deg is None:
        return None
    return -sample.pitch_deg, sample.yaw_deg


def _closure(sample: Sample) -> float | None:
    if sample.state is State.EYE_CLOSED:
        return 1.0
    return None if sample.openness is None else 1.0 - sample.openness
