"""Single frames with their truth, for testing a tracker on many people and cameras."""

from math import atan, cos, degrees, sin, tau

import numpy as np
from numpy.typing import NDArray

from tools.simulator.renderer import Renderer
from tools.simulator.rig import Rig
from tools.simulator.sensor import Exposure, Sensor
from tools.simulator.subject import EyeState, Subject
from tools.simulator.truth import Truth


def random_subject(random: np.random.Generator) -> Subject:
    def sometimes(chance: float) -> float:
        return random.uniform(0.2, 1) if random.random() < chance else 0.0

    return Subject(
        seed=int(random.integers(1 << 31)),
        eye="left" if random.random() < 0.5 else "right",
        mascara=sometimes(0.25),
        lash_droop=sometimes(0.3),
        glasses=random.random() < 0.2,
        pupil_haze=0.7 * sometimes(0.2),
    )


def random_rig(random: np.random.Generator) -> Rig:
    """From an iris close-up to a view of brow and cheek, lit by one LED or a ring of them."""
    distance_mm = random.uniform(25, 70)
    view_mm = 16 * 3.6 ** random.random()
    count = int(random.choice([1, 2, 2, 2, 4, 6, 8]))
    ring_mm, phase = random.uniform(0.1, 0.6) * distance_mm, random.uniform(0, tau)
    angles = [phase + tau * led / count for led in range(count)]
    return Rig(
        azimuth_deg=random.uniform(-30, 30),
        elevation_deg=random.uniform(-38, 8),
        distance_mm=distance_mm,
        roll_deg=random.normal(0, 12)
        + (90 * int(random.integers(4)) if random.random() < 0.2 else 0),
        mirrored=random.random() < 0.2,
        fov_deg=2 * degrees(atan(view_mm / 2 / distance_mm)),
        aim_mm=(view_mm * random.uniform(-0.18, 0.18), view_mm * random.uniform(-0.14, 0.14)),
        leds_mm=tuple((ring_mm * cos(angle), ring_mm * sin(angle), 0.0) for angle in angles),
    )


def random_state(random: np.random.Generator) -> EyeState:
    return EyeState(
        yaw_deg=random.uniform(-25, 25),
        pitch_deg=random.uniform(-20, 18),
        pupil_mm=random.uniform(1.8, 7.5),
        openness=float(np.clip(random.uniform(-0.2, 3.0), 0, 1)),
    )


def render_still(
    seed: int,
    size: tuple[int, int] = (320, 240),
    state: EyeState | None = None,
    *,
    subject: Subject | None = None,
    rig: Rig | None = None,
    sensor: Sensor | None = None,
    exposure: Exposure | None = None,
) -> tuple[NDArray[np.uint8], Truth]:
    """Whatever is not given is drawn from `seed`, and is the same whichever parts are given."""
    random = np.random.default_rng([seed, 2])
    drawn_subject, drawn_rig = random_subject(random), random_rig(random)
    drawn_state = random_state(random)
    drawn_sensor = Sensor(
        gamma=random.uniform(1.2, 2.3),
        defocus_px=0.5 + min(random.exponential(0.0025), 0.012) * min(size[0], 2048),
    )
    gain = 8 ** random.random()
    drawn_exposure = Exposure(time_us=1900 * 2 ** random.uniform(-1.3, 1.1) / gain, gain=gain)
    state = state or drawn_state
    renderer = Renderer(size, subject or drawn_subject, rig or drawn_rig, sensor or drawn_sensor)
    return renderer.render(state, exposure or drawn_exposure, seed), renderer.truth(state)
