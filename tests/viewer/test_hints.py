import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from edge.settings import Roi
from pupilwire import Config, Sample, State
from tools.viewer import hints
from tools.viewer.history import History
from tools.viewer.quality import measure

WHOLE = Roi(0, 0, 320, 240)
CONFIG = Config(0, True, 0, 0, 0, 320, 240, 2000, 1.0, 0.1, 0.2, False)
PUPIL = Sample(
    0, 0, State.TRACKING, x_px=150.0, y_px=110.0, radius_px=28.0,
    semi_major_px=32.0, semi_minor_px=24.0, angle_deg=30.0,
)  # fmt: skip
LOST = Sample(0, 0, State.LOST)


def eye(blur_px=1.0, light=1.0):
    image = np.full((240, 320), 140, np.float32)
    cv2.circle(image, (150, 110), 60, 100, cv2.FILLED)
    cv2.ellipse(image, (150, 110), (32, 24), 30, 0, 360, 25, cv2.FILLED)
    cv2.circle(image, (160, 132), 3, 255, cv2.FILLED)
    noise = np.random.default_rng(0).normal(0, 2, image.shape)
    lit = cv2.GaussianBlur(image, (0, 0), blur_px) * light + noise
    return lit.clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    ("blur_px", "step", "level"), [(1.5, 1, "good"), (3, 1, "poor"), (5, 1, "poor"), (4, 2, "poor")]
)
def test_focus_is_the_width_of_the_pupils_edge(blur_px, step, level):
    quality = measure(eye(blur_px)[::step, ::step], step, WHOLE, PUPIL)
    # Sampling between pixels adds a little blur of its own.
    assert quality.edge_px == pytest.approx(blur_px * np.sqrt(2 * np.pi), rel=0.15)
    assert hints.focus([quality], [PUPIL], True).level == level


def test_focus_is_not_guessed_without_a_pupil():
    assert hints.focus([measure(eye(), 1, WHOLE, LOST)], [LOST], True).level == "unknown"


@pytest.mark.parametrize(
    ("light", "advice"), [(1, "well lit"), (0.3, "Lengthen"), (2, "shorten the exposure")]
)
@pytest.mark.parametrize("sample", [PUPIL, LOST, None])
def test_exposure(light, advice, sample):
    quality = measure(eye(light=light), 1, WHOLE, sample)
    assert advice in hints.exposure([quality], CONFIG, None).advice


@pytest.mark.parametrize("roi", [Roi(900, 900, 32, 32), Roi(300, 200, 500, 500), WHOLE])
@pytest.mark.parametrize("x_px", [-500.0, 150.0, 5000.0])
def test_a_roi_or_pupil_outside_the_picture_is_survived(roi, x_px):
    assert 0 < measure(eye(), 1, roi, replace(PUPIL, x_px=x_px)).grey < 255


@pytest.mark.parametrize(
    ("samples", "advice"),
    [
        ([PUPIL] * 9 + [LOST], "room to move"),
        ([replace(PUPIL, x_px=30.0)], "left edge"),
        ([replace(PUPIL, x_px=290.0)], "right edge"),
        ([replace(PUPIL, y_px=30.0)], "top edge"),
        ([replace(PUPIL, y_px=210.0)], "bottom edge"),
        ([replace(PUPIL, radius_px=3.0)], "Move closer"),
        ([PUPIL, LOST], "often lost"),
        ([LOST], "Aim the camera"),
        ([Sample(0, 0, State.FAULT)], "no frames"),
    ],
)
def test_framing(samples, advice):
    assert advice in hints.framing(samples, CONFIG).advice


def test_framing_is_judged_against_the_roi():
    assert "left edge" in hints.framing([PUPIL], replace(CONFIG, roi_x=120, roi_width=200)).advice


def test_late_samples_keep_their_place_in_time_and_a_reboot_starts_afresh():
    history = History()
    for captured_s, arrived_s, epoch in [(5, 100, 1), (6, 109, 1), (7, 109, 1), (0, 120, 2)]:
        history.add(replace(LOST, capture_time_us=captured_s * 10**6, boot_epoch=epoch), arrived_s)
    times_s = [entry.time_s for entry in history.after(0, eye=0)]
    assert times_s == pytest.approx([100, 101, 102, 120], abs=1e-3)
    assert history.after(0, eye=1) == []
