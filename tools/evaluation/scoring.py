"""Judges answers against labels. docs/evaluation.md defines each figure."""

import math
from array import array
from collections.abc import Callable, Iterable, Iterator
from statistics import fmean, median
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from hw.camera import Image
from tools.evaluation.labels import Ellipse, Entry, Label, LabelledSet

if TYPE_CHECKING:
    from edge.methods import Detector
    from edge.pupil import Pupil
    from pupilwire import Sample

RADIUS_TOLERANCE = 0.35
"""Loose, as labelled sizes are; it catches an iris taken for the pupil."""
CONFIDENCE_BANDS = 10


class Band(msgspec.Struct):
    low: float
    high: float
    answers: int
    mean_confidence: float
    right_percent: float


class Score(msgspec.Struct):
    """A figure is None where nothing measured it."""

    name: str
    frames: int
    error_percent: float | None
    wrong_percent: float | None
    centre_error_px: float | None
    jitter_px: float | None
    radius_error_percent: float | None
    precision_percent: float | None
    recall_percent: float | None
    specificity_percent: float | None
    confidence: list[Band]


def ellipse_of(answer: "Pupil | Sample") -> Ellipse | None:
    if not answer.found:
        return None
    values = answer.x_px, answer.y_px, answer.semi_major_px, answer.semi_minor_px, answer.angle_deg
    return Ellipse(*(value or 0.0 for value in values))


def overlap(truth: Ellipse, answer: Ellipse | None, shape: tuple[int, ...]) -> tuple[int, int, int]:
    """How many pixel centres of the frame lie in the truth, in the answer, and in both."""
    ellipses = [truth, answer] if answer else [truth]
    xs, ys = (
        np.arange(
            max(math.floor(min(e[axis] - max(e.a, e.b) for e in ellipses)), 0),
            min(math.ceil(max(e[axis] + max(e.a, e.b) for e in ellipses)) + 1, side),
        )
        for axis, side in enumerate(shape[::-1])
    )
    masks = []
    for x, y, a, b, angle_deg in ellipses:
        cos, sin = math.cos(math.radians(angle_deg)), math.sin(math.radians(angle_deg))
        right, down = xs - x, ys[:, None] - y
        along, across = right * cos + down * sin, down * cos - right * sin
        masks.append((along * b) ** 2 + (across * a) ** 2 < (a * b) ** 2)
    if not answer:
        return int(masks[0].sum()), 0, 0
    return int(masks[0].sum()), int(masks[1].sum()), int((masks[0] & masks[1]).sum())


class Scorer:
    def __init__(self, tolerance_px: float) -> None:
        self._tolerance_px = tolerance_px
        self._errors, self._wrongs = array("d"), array("d")
        self._distances, self._steps_squared, self._radii = array("d"), array("d"), array("d")
        self._precisions, self._recalls, self._specificities = array("d"), array("d"), array("d")
        self._bands = np.zeros((CONFIDENCE_BANDS, 3))
        self._last_offset: complex | None = None

    def break_sequence(self) -> None:
        self._last_offset = None

    def add(self, label: Label, reported: "Pupil | Sample", shape: tuple[int, ...]) -> None:
        truth, answer = label.pupil, ellipse_of(reported)
        last_offset, self._last_offset = self._last_offset, None
        if truth and not label.optional and not math.isnan(truth.radius + truth.angle_deg):
            self._add_pixels(*overlap(truth, answer, shape), math.prod(shape))
        if not answer:
            self._errors.append(truth is not None and not label.optional)
            self._wrongs.append(False)
            return
        distance = math.inf
        if truth:
            offset = complex(answer.x - truth.x, answer.y - truth.y)
            radius_error = abs(answer.radius / truth.radius - 1)
            if not radius_error > RADIUS_TOLERANCE:  # An unlabelled size is NaN, and passes.
                distance = abs(offset)
        right = distance <= self._tolerance_px
        self._errors.append(not right)
        self._wrongs.append(not distance <= 2 * self._tolerance_px)
        band = min(int(reported.confidence * CONFIDENCE_BANDS), CONFIDENCE_BANDS - 1)
        self._bands[band] += (1, reported.confidence, right)
        if right:
            self._distances.append(distance)
            self._last_offset = offset
            if last_offset is not None:
                self._steps_squared.append(abs(offset - last_offset) ** 2)
            if not math.isnan(radius_error):
                self._radii.append(radius_error)

    def _add_pixels(self, true: int, answered: int, both: int, whole: int) -> None:
        if answered:
            self._precisions.append(both / answered)
        if true:
            self._recalls.append(both / true)
        if whole > true:
            self._specificities.append((whole - (true + answered - both)) / (whole - true))

    def score(self, name: str) -> Score:
        def percent(shares: "array[float]") -> float | None:
            return 100 * fmean(shares) if shares else None

        return Score(
            name=name,
            frames=len(self._errors),
            error_percent=percent(self._errors),
            wrong_percent=percent(self._wrongs),
            centre_error_px=median(self._distances) if self._distances else None,
            jitter_px=math.sqrt(fmean(self._steps_squared)) if self._steps_squared else None,
            radius_error_percent=100 * median(self._radii) if self._radii else None,
            precision_percent=percent(self._precisions),
            recall_percent=percent(self._recalls),
            specificity_percent=percent(self._specificities),
            confidence=_bands(self._bands),
        )


def _bands(sums: np.ndarray) -> list[Band]:
    """Each row holds the answers, their summed confidence, and how many were right."""
    width = CONFIDENCE_BANDS
    return [
        Band(n / width, (n + 1) / width, round(count), confidence / count, 100 * right / count)
        for n, (count, confidence, right) in enumerate(sums.tolist())
        if count
    ]


def answers(
    labelled: LabelledSet, detector: "Detector", frames: Iterable[tuple[Entry, Image]] | None = None
) -> Iterator[tuple[Entry, Image, "Pupil"]]:
    """The detector is reset for each sequence and still. `frames` replaces the set's own."""
    sequence = ""
    for entry, image in labelled.frames() if frames is None else frames:
        if not entry.sequence or entry.sequence != sequence:
            detector.reset()
        sequence = entry.sequence
        yield entry, image, detector.update(image)


def score_set(
    labelled: LabelledSet,
    make_detector: Callable[[], "Detector"],
    frames: Iterable[tuple[Entry, Image]] | None = None,
) -> Score:
    scorer, sequence = Scorer(labelled.tolerance_px), ""
    for entry, image, pupil in answers(labelled, make_detector(), frames):
        if not entry.sequence or entry.sequence != sequence:
            scorer.break_sequence()
        sequence = entry.sequence
        scorer.add(entry.label, pupil, image.shape)
    return scorer.score(labelled.name)


def mean_score(scores: list[Score]) -> Score:
    """Each set weighs the same, but for the confidence table, which pools their answers."""
    sums = np.zeros((CONFIDENCE_BANDS, 3))
    for band in (band for score in scores for band in score.confidence):
        shares = np.array([1, band.mean_confidence, band.right_percent / 100])
        sums[round(band.low * CONFIDENCE_BANDS)] += band.answers * shares
    means = {}
    for name in Score.__struct_fields__[2:-1]:
        known = [value for score in scores if (value := getattr(score, name)) is not None]
        means[name] = fmean(known) if known else None
    return Score("mean", sum(score.frames for score in scores), confidence=_bands(sums), **means)
