"""Samples as rows of CSV. What is absent is an empty cell."""

from functools import lru_cache

from pupilwire import Sample

_PUPIL_COLUMNS = "found,x_px,y_px,radius_px,confidence,semi_major_px,semi_minor_px,angle_deg,method"
_GAZE_COLUMNS = "yaw_deg,pitch_deg,diameter_mm,openness,events"
TRACK_HEADER = f"frame,{_PUPIL_COLUMNS},time_s,file,eye,state,{_GAZE_COLUMNS}\n"
MONITOR_HEADER = f"sequence,{_PUPIL_COLUMNS},eye,state,capture_time_us,age_us,{_GAZE_COLUMNS}\n"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def track_row(index: int, sample: Sample, file_name: str) -> str:
    seconds = sample.capture_time_us / 1e6
    return (
        f"{index},{_pupil_cells(sample)},{seconds:.6f},{_text_cell(file_name)},{sample.eye},"
        f"{sample.state},{_gaze_cells(sample)}\n"
    )


def monitor_row(sample: Sample) -> str:
    return (
        f"{sample.sequence},{_pupil_cells(sample)},{sample.eye},{sample.state},"
        f"{sample.capture_time_us},{sample.age_us},{_gaze_cells(sample)}\n"
    )


def _gaze_cells(sample: Sample) -> str:
    gaze = "," if sample.yaw_deg is None else f"{sample.yaw_deg:.3f},{sample.pitch_deg:.3f}"
    diameter = "" if sample.diameter_mm is None else f"{sample.diameter_mm:.3f}"
    openness = "" if sample.openness is None else f"{sample.openness:.3f}"
    return f"{gaze},{diameter},{openness},{int(sample.events)}"


def _pupil_cells(sample: Sample) -> str:
    if not sample.found:
        return f"0,,,,{sample.confidence:.3f},,,,{sample.method}"
    return (
        f"1,{sample.x_px:.3f},{sample.y_px:.3f},{sample.radius_px:.3f},{sample.confidence:.3f},"
        f"{sample.semi_major_px:.3f},{sample.semi_minor_px:.3f},{sample.angle_deg:.1f},"
        f"{sample.method}"
    )


@lru_cache(maxsize=1)
def _text_cell(text: str) -> str:
    """Quoted, and kept from running as a formula in a spreadsheet."""
    if text.lstrip(" ").startswith(_FORMULA_STARTS):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"'
