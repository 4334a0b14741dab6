"""The tracker, as its users call it."""

import numpy as np
import pytest

from edge import Tracker
from edge.methods import make_detector
from edge.vision.workspace import Stages
from tests.vision.drawing import distance, draw_eye, shut_eye

RING = [(0.55 * np.cos(turn), 0.55 * np.sin(turn)) for turn in np.arange(8) * np.pi / 4]


@pytest.mark.parametrize(
    ("size", "radius"),
    [
        ((32, 32), 5),
        ((320, 240), 5),
        ((320, 240), 20),
        ((320, 240), 80),
        ((240, 640), 25),
        ((2048, 2048), 200),
    ],
)
def test_finds_pupils_of_any_size_in_frames_of_any_size(size, radius):
    x, y = size[0] * 0.47 + 0.3, size[1] * 0.55 - 0.2
    pupil = Tracker().update(draw_eye(x, y, radius, size))
    assert distance(pupil, x, y) < max(0.15, 0.01 * radius)
    assert pupil.radius_px == pytest.approx(radius, rel=0.04)
    assert pupil.confidence > 0.9
    assert pupil.method == "fcm"


@pytest.mark.parametrize("angle_deg", [5, 60, 90, 150])
def test_reports_the_ellipse(angle_deg):
    pupil = Tracker().update(draw_eye(150, 110, 24, aspect=0.6, angle_deg=angle_deg))
    assert (pupil.semi_major_px, pupil.semi_minor_px) == pytest.approx(
        (24 / 0.6**0.5, 24 * 0.6**0.5), rel=0.03
    )
    assert pupil.angle_deg == pytest.approx(angle_deg, abs=1.5)
    assert pupil.radius_px**2 == pytest.approx(pupil.semi_major_px * pupil.semi_minor_px, rel=0.002)


@pytest.mark.parametrize(
    ("x", "options"),
    [
        (160, {"lid": 0.4}),
        (160, {"glints": RING}),
        (160, {"glints": [(1, 0), (0.9, 0.3)]}),
        (160, {"noise": 15}),
        (12, {}),
    ],
    ids=["lid", "ring of glints", "glints on the edge", "noise", "border"],
)
def test_sees_past_obstacles(x, options):
    assert distance(Tracker().update(draw_eye(x, 120, 25, **options)), x, 120) < 1.5


def test_a_closing_lid_gives_an_accurate_pupil_or_none():
    tracker = Tracker()
    pupils = [tracker.update(draw_eye(160, 120, 22, lid=lid)) for lid in np.linspace(1.5, -2.2, 38)]
    assert all(distance(pupil, 160, 120) < 0.25 * 22 for pupil in pupils if pupil.found)
    assert all(pupil.found for pupil in pupils[:12])
    assert not any(pupil.found for pupil in pupils[-12:])


def test_locks_in_the_first_frame_after_a_blink_wherever_the_eye_went():
    tracker = Tracker()
    assert tracker.update(draw_eye(100, 100, 18)).found
    assert not any(tracker.update(shut_eye(100, 100, 18, seed=seed)).found for seed in range(5))
    assert distance(tracker.update(draw_eye(220, 140, 18)), 220, 140) < 0.3


def test_follows_a_saccade_and_a_dilation_without_lag():
    tracker = Tracker()
    for step, x in enumerate([80, 80, 83, 92, 108, 130, 160, 240, 243, 243, 243]):
        radius = 18 + 0.5 * step
        pupil = tracker.update(draw_eye(x, 120, radius, seed=step))
        assert distance(pupil, x, 120) < 0.25
        assert pupil.radius_px == pytest.approx(radius, rel=0.02)


def test_does_not_stay_on_an_iris_that_lies_where_the_pupil_was():
    tracker = Tracker()
    for _ in range(3):
        tracker.update(draw_eye(160, 120, 48))
    radii = [tracker.update(draw_eye(160, 120, 20, seed=seed)).radius_px for seed in range(3)]
    assert radii == pytest.approx([20] * 3, rel=0.05)


@pytest.mark.parametrize("level", [0, 3, 128, 255])
@pytest.mark.parametrize("noise", [0, 2, 40])
def test_an_empty_frame_has_no_pupil(level, noise):
    rng, tracker = np.random.default_rng(0), Tracker()
    tracker.update(draw_eye(160, 120, 20))
    for _ in range(20):
        pupil = tracker.update(
            np.clip(rng.normal(level, noise, (240, 320)), 0, 255).astype(np.uint8)
        )
        assert (pupil.found, pupil.confidence, pupil.method) == (False, 0, "none")
        assert np.isnan(pupil.x_px)


def test_black_padding_is_no_pupil_and_shifts_nothing():
    padding = ((0, 16), (0, 64))
    assert distance(Tracker().update(np.pad(draw_eye(160, 120, 20), padding)), 160, 120) < 0.2
    assert not Tracker().update(np.pad(shut_eye(160, 120, 20), padding)).found


def test_every_kind_of_view_gives_the_same_answer():
    frame = draw_eye(150.3, 99.6, 21)
    views = [
        np.frombuffer(frame.tobytes(), np.uint8).reshape(frame.shape),
        np.pad(frame, 9)[9:-9, 9:-9],
        np.dstack([frame] * 3)[..., 1],
        np.asfortranarray(frame),
        frame[::-1, ::-1].copy()[::-1, ::-1],
    ]
    assert [Tracker().update(view) for view in views] == [Tracker().update(frame)] * len(views)


def test_reset_and_a_new_frame_size_forget_the_past():
    first, second = draw_eye(100, 100, 18), draw_eye(104, 99, 19)
    tracker = Tracker()
    tracker.update(first)
    tracker.reset()
    assert tracker.update(second) == Tracker().update(second)
    assert tracker.update(first[:200, :200]) == Tracker().update(first[:200, :200])


@pytest.mark.parametrize(
    ("frame", "error", "cause"),
    [
        ([[0] * 64] * 64, TypeError, "numpy array, not list"),
        (None, TypeError, "numpy array"),
        (np.zeros((64, 64), np.uint16), TypeError, "uint8, not uint16"),
        (np.zeros((64, 64), np.int8), TypeError, "uint8, not int8"),
        (np.zeros((64, 64, 3), np.uint8), ValueError, "2-D"),
        (np.zeros((31, 64), np.uint8), ValueError, "32 to 2048 px, not 64x31"),
        (np.zeros((64, 2049), np.uint8), ValueError, "32 to 2048"),
        (np.zeros((0, 0), np.uint8), ValueError, "32 to 2048"),
    ],
)
def test_refuses_other_frames_with_the_cause(frame, error, cause):
    tracker = Tracker()
    tracker.update(np.zeros((64, 64), np.uint8))
    with pytest.raises(error, match=cause):
        tracker.update(frame)


def test_the_gmm_decides_some_hard_frames_and_only_when_it_is_on():
    frames = [
        draw_eye(160, 120, 12, lid=lid, noise=25, seed=seed)
        for seed, lid in enumerate(np.linspace(-0.3, 0.5, 150))
    ]
    assert any(Tracker().update(frame).method == "gmm" for frame in frames)
    assert not any(
        Tracker(Stages(gmm_fallback=False)).update(frame).method == "gmm" for frame in frames
    )


@pytest.mark.parametrize("paper", ["fcm", "gmm"])
def test_each_papers_pipeline(paper):
    detector = make_detector(paper)
    pupil = detector.update(draw_eye(140.4, 101.2, 26, glints=[(0.3, 0.2)]))
    assert distance(pupil, 140.4, 101.2) < 1
    assert pupil.radius_px == pytest.approx(26, rel=0.08)
    assert pupil.method == paper
    assert not detector.update(shut_eye(140, 101, 26)).found


def test_clusters_put_the_threshold_between_pupil_and_iris():
    tracker = Tracker()
    tracker.update(draw_eye(150, 110, 20))
    clusters = tracker.clusters()
    assert clusters.centres[0] == pytest.approx(25, abs=8)
    assert clusters.centres[0] + 10 < clusters.threshold < min(clusters.centres[1], 90)
    assert clusters.counts[0] + clusters.counts[1] > sum(clusters.counts) / 4
    for _ in range(2):  # The first still looks where the pupil was.
        tracker.update(np.full((240, 320), 128, np.uint8))
    assert not tracker.clusters().counts
