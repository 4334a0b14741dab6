"""What one simulated wearer is put through, to measure gaze, slip or events over the wire."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from math import dist
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from edge.methods import make_detector
from edge.settings import Settings
from pupilwire import Event, Refused, State
from tools.calibrating import procedure
from tools.calibrating.guides import SteeredEye
from tools.options import Geometry
from tools.simulator.host import Received, VirtualHost
from tools.simulator.population import stating, wearer, without_glints
from tools.simulator.rig import direction
from tools.simulator.scenario import Scenario
from tools.simulator.truth import MOSTLY_VISIBLE
from tools.targets import pattern

Figures = dict[str, float]

RANGE_DEG = 20
TARGETS = 9
GEOMETRY_ERROR = 0.05
SLIP_MM = 2.0
LOOKS, LOOK_S = 16, 0.25
BLINKS = 8
MISHAPS = ("remove", "dead_led", "glare")


def error_deg(received: Received) -> float | None:
    sample, state = received.sample, received.truth.state
    if sample.yaw_deg is None or sample.pitch_deg is None:
        return None
    chord = dist(
        direction(sample.yaw_deg, sample.pitch_deg), direction(state.yaw_deg, state.pitch_deg)
    )
    return float(np.degrees(2 * np.arcsin(chord / 2)))


def look_around(
    host: VirtualHost, random: np.random.Generator, looks: int = LOOKS
) -> list[Received]:
    """Every sample, those of saccades and blinks too."""
    received = []
    for yaw, pitch in random.uniform(-RANGE_DEG, RANGE_DEG, (looks, 2)).tolist():
        host.steer(do="look", yaw_deg=yaw, pitch_deg=pitch, for_s=2 * LOOK_S)
        received += host.listen(LOOK_S)
    return received


def _gaze_figures(received: list[Received]) -> Figures:
    errors = [error for error in map(error_deg, received) if error is not None]
    in_view = [each for each in received if each.truth.visible >= MOSTLY_VISIBLE]
    figures = {"gaze_percent": 100 * fmean(each.sample.yaw_deg is not None for each in in_view)}
    if errors:
        figures |= {"gaze_error_deg": fmean(errors), "p95_error_deg": np.percentile(errors, 95)}
    sizes = [
        abs(sample.diameter_mm / truth.state.pupil_mm - 1)
        for sample, truth in received
        if sample.diameter_mm
    ]
    return figures | ({"diameter_error_percent": 100 * fmean(sizes)} if sizes else {})


@contextmanager
def _hosted(scenario: Scenario, settings: Settings) -> Iterator[VirtualHost]:
    with closing(VirtualHost(scenario, settings, make_detector(settings.tracker.method))) as host:
        host.listen(0.3)  # For the exposure to settle.
        yield host


def gaze_trial(seed: int, settings: Settings, geometry: Geometry, slips: bool) -> Figures:
    """A refused calibration, or a refused recentring, gives `refused` = 1."""
    random, scenario = np.random.default_rng([seed, 9]), wearer(seed)
    if geometry is Geometry.STATED:
        settings = stating(settings, scenario.rig, GEOMETRY_ERROR, random)
    elif geometry is Geometry.NO_GLINTS:
        scenario = without_glints(scenario)
    figures: Figures = {"refused": 0}
    with _hosted(scenario, settings) as host:
        guide = SteeredEye(host.steer, lambda _text: None)
        try:
            report = procedure.calibrate(host, guide, pattern(TARGETS, RANGE_DEG))
            figures["held_out_error_deg"] = report.error_deg or 0.0
            host.steer(
                do="dilate", pupil_mm=scenario.behaviour.pupil_mm * random.uniform(0.75, 1.3)
            )
            if slips:
                _slip(host, random, eyes_shut=seed % 4 > 1)
            figures |= _gaze_figures(look_around(host, random))
            if slips:
                procedure.recentre(host, guide)
                after = _gaze_figures(look_around(host, random))
                figures["recentred_error_deg"] = after["gaze_error_deg"]
        except Refused:
            figures["refused"] = 1
    return figures


def _slip(host: VirtualHost, random: np.random.Generator, eyes_shut: bool) -> None:
    way = random.normal(size=3)
    if eyes_shut:
        host.steer(do="blink", for_s=0.2)
        host.listen(0.08)
    host.steer(do="slip", offset_mm=(SLIP_MM * way / np.linalg.norm(way)).tolist())
    host.listen(0.4)


def _has_blink(received: list[Received]) -> bool:
    return any(each.sample.events & Event.BLINK for each in received)


def events_trial(seed: int, settings: Settings) -> Figures:
    """Uncalibrated. Each blink and mishap comes in another direction of gaze."""
    random, scenario = np.random.default_rng([seed, 9]), wearer(seed)
    scenario = replace(scenario, behaviour=replace(scenario.behaviour, blinks_per_minute=0))
    looks, blinks, figures = [], [], {}
    with _hosted(scenario, settings) as host:
        for cue in ["blink"] * BLINKS + list(MISHAPS):
            looks.append(look_around(host, random, 1))
            if cue == "blink":
                host.steer(do=cue, for_s=random.uniform(0.02, 0.08))
                blinks.append(host.listen(0.35))
                continue
            host.steer(do=cue, for_s=0.3)
            during = host.listen(1.2 if cue == "remove" else 0.6)
            closed = any(each.sample.state is State.EYE_CLOSED for each in during)
            figures[f"blinks_in_{cue}"] = float(closed)
    return figures | {
        "blinks_flagged_percent": 100 * fmean(map(_has_blink, blinks)),
        "blinks_in_open_eye": sum(map(_has_blink, looks)),
        "saccades_flagged_percent": 100
        * fmean(any(each.sample.events & Event.SACCADE for each in look) for look in looks),
        "fixations_flagged_percent": 100
        * fmean(look[-1].sample.events == Event.FIXATION for look in looks),
    }
