"""Wearers and mountings drawn from a seed, and what a builder would state of each rig."""

from math import atan, degrees

import numpy as np
from msgspec.structs import replace

from calibration.records import MAX_LEDS
from edge.settings import Settings
from tools.simulator.behaviour import Habits
from tools.simulator.rig import Rig
from tools.simulator.scenario import Scenario
from tools.simulator.subject import Subject


def wearer(seed: int) -> Scenario:
    """Of every ten, two wear mascara, one wears glasses, and three have four LEDs, not two."""
    random = np.random.default_rng([seed, 8])
    between = random.uniform
    distance_mm, across_mm, down_mm = between(27, 38), between(8, 13), between(3, 7)
    leds = [(-across_mm, down_mm, 2.0), (across_mm, down_mm, 2.0)]
    if seed % 10 in (2, 5, 8):
        leds += [(x, -y, z) for x, y, z in leds]
    rig = Rig(
        azimuth_deg=between(-20, 20),
        elevation_deg=between(-25, 0),
        distance_mm=distance_mm,
        roll_deg=between(-180, 180),
        mirrored=bool(random.integers(2)),
        fov_deg=2 * degrees(atan(between(15, 19) / distance_mm)),
        aim_mm=(between(-1.5, 1.5), between(-1.5, 1.5)),
        leds_mm=tuple(leds),
    )
    subject = Subject(
        seed=seed,
        eye="left" if seed % 2 else "right",
        mascara=0.6 if seed % 5 == 3 else 0.0,
        glasses=seed % 10 == 6,
    )
    habits = Habits(gaze="fixate", pupil_mm=between(3, 5.5))
    return replace(Scenario(), seed=seed, subject=subject, rig=rig, behaviour=habits)


def without_glints(scenario: Scenario) -> Scenario:
    return replace(scenario, rig=replace(scenario.rig, glints=False))


def stating(
    settings: Settings, rig: Rig, error: float = 0.0, random: np.random.Generator | None = None
) -> Settings:
    """With the focal length, and each coordinate of each LED, that share too large or small."""
    signs = (random or np.random.default_rng(0)).choice([-1, 1], (len(rig.leds_mm) + 1, 3))
    focal_px = rig.focal_length_px(settings.camera.width) * (1 + error * int(signs[0, 0]))
    leds = (np.array(rig.leds_mm) * (1 + error * signs[1:]))[:MAX_LEDS]
    gaze = replace(
        settings.gaze, focal_length_px=focal_px, leds_mm=tuple(map(tuple, leds.tolist()))
    )
    return replace(settings, gaze=gaze)
