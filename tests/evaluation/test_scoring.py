import pytest

from edge.pupil import NO_PUPIL, Method, Pupil
from tools.evaluation.labels import Ellipse, Label
from tools.evaluation.scoring import Scorer, mean_score, overlap

TRUE = Label(Ellipse(50, 50, 20, 20, 0))


def circle(x=50.0, radius=20.0, confidence=0.95):
    return Pupil(True, x, 50.0, radius, radius, radius, 0.0, confidence, Method.FCM)


def scored(*pairs):
    scorer = Scorer(tolerance_px=2)
    for label, answer in pairs:
        scorer.add(label, answer, (100, 100))
    return scorer.score("test")


@pytest.mark.parametrize(
    ("label", "answer", "error", "wrong"),
    [
        (TRUE, circle(52), 0, 0),
        (TRUE, circle(53), 100, 0),
        (TRUE, circle(54.1), 100, 100),
        (TRUE, circle(radius=26), 0, 0),
        (TRUE, circle(radius=28), 100, 100),
        (TRUE, NO_PUPIL, 100, 0),
        (Label(Ellipse(50, 50)), circle(radius=40), 0, 0),
        (Label(None), circle(), 100, 100),
        (Label(None), NO_PUPIL, 0, 0),
        (Label(TRUE.pupil, optional=True), NO_PUPIL, 0, 0),
        (Label(TRUE.pupil, optional=True), circle(60), 100, 100),
    ],
)
def test_errors_and_wrong_pupils(label, answer, error, wrong):
    score = scored((label, answer))
    assert (score.error_percent, score.wrong_percent) == (error, wrong)


def test_pixel_figures_match_the_areas_of_concentric_circles():
    score = scored((TRUE, circle(radius=25)))
    assert score.precision_percent == pytest.approx(64, abs=1)
    assert score.recall_percent == 100
    assert score.specificity_percent == pytest.approx(100 * (1e4 - 1963) / (1e4 - 1257), abs=0.3)
    assert score.radius_error_percent == pytest.approx(25)


def test_the_angle_turns_from_x_towards_y():
    down_right = Ellipse(80, 80, 2, 2, 0)
    assert overlap(Ellipse(50, 50, 50, 5, 45), down_right, (100, 100))[2] == 9
    assert overlap(Ellipse(50, 50, 50, 5, 135), down_right, (100, 100))[2] == 0


def test_jitter_ignores_a_steady_offset_and_does_not_span_a_miss():
    answers = circle(51), circle(51.3), circle(51), NO_PUPIL, circle(49)
    score = scored(*((TRUE, answer) for answer in answers))
    assert score.jitter_px == pytest.approx(0.3)
    assert score.centre_error_px == pytest.approx(1)


def test_sets_weigh_the_same_while_confidence_is_pooled():
    mean = mean_score([scored(*[(TRUE, circle())] * 3), scored((TRUE, circle(60, confidence=1)))])
    assert mean.error_percent == 50
    assert [(band.low, band.answers, band.right_percent) for band in mean.confidence] == [
        (0.9, 4, 75)
    ]
