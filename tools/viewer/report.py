"""Everything that the page shows. Whatever is old or unknown is None, never a last value."""

import time
from enum import Enum
from statistics import median
from typing import Any, TypeVar

from msgspec.structs import asdict

from pupilwire import Diagnostics, Fault, Sample, State, Status
from tools.viewer import hints
from tools.viewer.history import Entry
from tools.viewer.pictures import Picture, Recent
from tools.viewer.station import Station
from tools.viewer.survey import Answers

Fields = dict[str, Any]
T = TypeVar("T")

FRESH_S = 0.5
RECENT_S = 2.0
"""Hints and latency are of this long: several blinks' worth."""
PREVIEW_LIFE_S = 12.0
"""A preview takes seconds to arrive beside a full stream."""


def live(station: Station, after_sample: int, after_picture: int) -> Fields:
    """The page names the newest sample and picture that it has."""
    now_s, eye, pictures = time.monotonic(), station.eye, station.pictures
    picture, diagnostics = pictures.latest, _current(station, pictures.diagnostics)
    if picture and (picture.eye != eye or now_s - picture.taken_s > _life_s(station)):
        picture = None
    entries = station.history.after(after_sample, eye)
    return {
        "time_s": now_s,
        "eye": eye,
        "sample": station.device.latest(FRESH_S, eye),
        "trace": [_trace_row(entry) for entry in entries],
        "sample_number": entries[-1].number if entries else after_sample,
        "picture": picture and _picture(picture, now_s, picture.number != after_picture),
        "picture_problem": pictures.problem,
        "diagnostics": _diagnostics(diagnostics[-1]) if diagnostics else None,
    }


def overview(station: Station) -> Fields:
    now_s, survey = time.monotonic(), station.survey
    answers, status = survey.answers, station.device.status if survey.heard else None
    samples = [] if _is_blind(station) else station.history.since(now_s - RECENT_S, station.eye)
    ages_us = [sample.age_us for sample in samples]
    diagnostics = _current(station, station.pictures.diagnostics)
    return {
        "port": station.port,
        "simulator": station.simulator,
        "whole_frames": station.pictures.whole_frames,
        "link": survey.diagnosis and survey.diagnosis._asdict(),
        "counters": station.device.counters._asdict(),
        "status": status and _status(status),
        "latency_us": {"median": median(ages_us), "worst": max(ages_us)} if samples else None,
        "measuring_us": median(each.measuring_us for each in diagnostics) if diagnostics else None,
        "device": answers and _device(station, answers),
        "hints": answers and _hints(station, answers, status, samples),
    }


def _trace_row(entry: Entry) -> tuple[float | None, ...]:
    """In the order that traces.js names."""
    sample = entry.sample
    return (
        round(entry.time_s, 4),
        sample.yaw_deg,
        sample.pitch_deg,
        sample.x_px,
        sample.y_px,
        sample.diameter_mm,
        sample.radius_px and 2 * sample.radius_px,
        round(sample.confidence, 3) if sample.found else None,
        sample.openness and round(sample.openness, 3),
        int(sample.events),
    )


def _picture(picture: Picture, now_s: float, is_new: bool) -> Fields:
    return picture._asdict() | {
        "age_s": now_s - picture.taken_s,
        "jpeg": picture.jpeg if is_new else None,
    }


def _diagnostics(about: Diagnostics) -> Fields:
    return {
        "darkest": about.darkest_grey,
        "span": about.grey_span,
        "counts": list(about.histogram),
        "centres": (about.dark_centre, about.middle_centre, about.bright_centre),
        "threshold": about.threshold,
        "glints_px": about.glints_px,
    }


def _words(code: Enum | int) -> str:
    """A newer device may send a code that has no name here."""
    return str(getattr(code, "name", None) or code).lower().replace("_", " ")


def _status(status: Status) -> Fields:
    unnamed = int(status.faults) & ~sum(Fault)
    return asdict(status) | {
        "faults": [_words(fault) for fault in (*status.faults, unnamed) if fault],
        "led_state": _words(status.led_state),
    }


def _device(station: Station, answers: Answers) -> Fields:
    info, config, calibration, targets = answers
    return {
        "info": info,
        "config": config,
        "favours_picture": station.throttle.holds(config.rate_hz),
        "calibration": asdict(calibration)
        | {
            "state": _words(calibration.state),
            "uses_glints": bool(calibration.glint_eyes >> config.eye & 1),
        },
        "targets": [asdict(target) | {"role": _words(target.role)} for target in targets],
    }


def _hints(
    station: Station, answers: Answers, status: Status | None, samples: list[Sample]
) -> Fields:
    pictures = station.pictures
    recent = _current(station, pictures.qualities)
    qualities = recent if pictures.whole_frames else recent[-1:]
    return {
        "focus": hints.focus(qualities, samples, pictures.whole_frames)._asdict(),
        "exposure": hints.exposure(qualities, answers.config, status)._asdict(),
        "framing": hints.framing(samples, answers.config)._asdict(),
    }


def _is_blind(station: Station) -> bool:
    sample = station.device.latest(RECENT_S, station.eye)
    return sample is not None and sample.state is State.FAULT


def _current(station: Station, readings: Recent[T]) -> list[T]:
    return [] if _is_blind(station) else readings.within(_life_s(station), station.eye)


def _life_s(station: Station) -> float:
    return RECENT_S if station.pictures.whole_frames else PREVIEW_LIFE_S
