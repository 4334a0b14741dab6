"""The truth as CSV. `boot_epoch` and `sequence` pair a row with its sample."""

from tools.simulator.device import Shot

_KEYS = ("boot_epoch", "sequence", "capture_time_us")
_PICTURE = ("visible", "x_px", "y_px", "radius_px", "semi_major_px", "semi_minor_px", "angle_deg")
_EYE = ("yaw_deg", "pitch_deg", "pupil_mm", "openness", "removed")
_SLIP = ("slip_x_mm", "slip_y_mm", "slip_z_mm")
HEADER = ",".join((*_KEYS, "scenario_time_us", "host_time_us", *_PICTURE, *_EYE, *_SLIP)) + "\n"


def row(shot: Shot) -> str:
    whole = (
        *(getattr(shot.sample, key) for key in _KEYS),
        shot.scenario_time_us,
        shot.host_time_us,
    )
    measures = (
        *(getattr(shot.truth, key) for key in _PICTURE),
        *(getattr(shot.truth.state, key) for key in _EYE),
        *shot.truth.state.slip_mm,
    )
    return ",".join((*map(str, whole), *(f"{value:.4f}" for value in measures))) + "\n"
