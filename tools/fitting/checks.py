"""Does the tracker hold on altered copies of the labelled sets, and what is each stage worth?"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import degrees, radians

import cv2
import numpy as np

from edge.tracker import Tracker
from edge.vision.jit import Array
from edge.vision.workspace import Stages
from tools.evaluation.labels import Ellipse, Entry, Label, LabelledSet
from tools.evaluation.scoring import Score, answers, mean_score, score_set
from tools.fitting.scene import area_scale, rotation

Frames = list[tuple[Entry, Array]]
Retouch = Callable[[Array, np.random.Generator], Array]

MOVES = {
    "rotated 30 degrees": rotation(radians(30)),
    "rotated 90 degrees": rotation(radians(90)),
    "rotated 180 degrees": rotation(radians(180)),
    "mirrored": np.diag([-1.0, 1.0]),
    "scaled by 0.6": np.eye(2) * 0.6,
    "scaled by 2.5": np.eye(2) * 2.5,
}
RETOUCHES: dict[str, Retouch] = {
    "dimmed to 30%": lambda image, _: image * 0.3,
    "blurred by 0.6% of the width": lambda image, _: cv2.GaussianBlur(
        image, (0, 0), 0.006 * max(image.shape)
    ),
    "noise of 6% of the mean": lambda image, rng: rng.normal(image, 0.06 * image.mean()),
    "bands of 10%": lambda image, rng: (
        image * (1 + 0.1 * np.sin(np.linspace(0, 50, len(image)) + rng.uniform(0, 7)))[:, None]
    ),
}
ABLATIONS = {
    "default": Stages(),
    "no GMM fallback": Stages(gmm_fallback=False),
    "no spatial weight": Stages(spatial_weight=False),
    "circle only": Stages(ellipse_fit=False),
    "with the adaptive filter": Stages(adaptive_filter=True),
    "with CLAHE": Stages(clahe=True),
}


def _moved(frames: Frames, matrix: Array) -> Iterator[tuple[Entry, Array]]:
    """Onto a canvas that holds the whole frame, with black corners."""
    for entry, image in frames:
        size = np.array(image.shape[::-1])
        canvas = np.round(abs(matrix) @ size).astype(int)
        shift = (canvas - 1) / 2 - matrix @ (size - 1) / 2
        if pupil := entry.label.pupil:
            right, down = matrix @ rotation(radians(pupil.angle_deg))[:, 0]
            a, b = np.array([pupil.a, pupil.b]) * area_scale(matrix)
            x, y = matrix @ pupil[:2] + shift
            entry = entry._replace(
                label=Label(Ellipse(x, y, a, b, degrees(np.arctan2(down, right))))
            )
        yield entry, cv2.warpAffine(image, np.column_stack([matrix, shift]), canvas.tolist())


def _retouched(frames: Frames, retouch: Retouch) -> Iterator[tuple[Entry, Array]]:
    rng = np.random.default_rng(0)
    for entry, image in frames:
        yield entry, np.clip(retouch(image.astype(np.float32), rng) + 0.5, 0, 255).astype(np.uint8)


def markdown(rows: dict[str, list[Score]]) -> str:
    """Errors for each set, then the means of errors and of wrong pupils, in percent."""
    names = [score.name for score in next(iter(rows.values()))]
    lines = [["", *names, "errors", "wrong"], ["---"] * (len(names) + 3)]
    for title, scores in rows.items():
        mean = mean_score(scores)
        figures = [f"{score.error_percent:.1f}" for score in scores]
        lines.append([title, *figures, f"{mean.error_percent:.2f}", f"{mean.wrong_percent:.2f}"])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _loaded(sets: Sequence[LabelledSet]) -> Iterator[tuple[LabelledSet, Frames]]:
    for labelled in sets:
        yield labelled, [(entry, image.copy()) for entry, image in labelled.frames()]


def on_altered_copies(sets: Sequence[LabelledSet]) -> dict[str, list[Score]]:
    rows: dict[str, list[Score]] = {title: [] for title in (*MOVES, *RETOUCHES)}
    for labelled, frames in _loaded(sets):
        for title, matrix in MOVES.items():
            scaled = labelled._replace(tolerance_px=labelled.tolerance_px * area_scale(matrix))
            rows[title].append(score_set(scaled, Tracker, _moved(frames, matrix)))
        for title, retouch in RETOUCHES.items():
            rows[title].append(score_set(labelled, Tracker, _retouched(frames, retouch)))
    return rows


def ablations(sets: Sequence[LabelledSet]) -> dict[str, list[Score]]:
    rows: dict[str, list[Score]] = {title: [] for title in ABLATIONS}
    for labelled, frames in _loaded(sets):
        for title, stages in ABLATIONS.items():
            rows[title].append(score_set(labelled, partial(Tracker, stages), frames))
    return rows


def fallback_use(sets: Sequence[LabelledSet]) -> str:
    """A rescue is a frame that the GMM decides rightly and that FCM alone gets wrong or misses."""
    frames = decided = rescued = 0
    for labelled in sets:
        both = answers(labelled, Tracker()), answers(labelled, Tracker(Stages(gmm_fallback=False)))
        for (entry, _, pupil), (_, _, alone) in zip(*both, strict=True):
            frames += 1
            if pupil.method == "gmm":
                decided += 1
                truth = entry.label.pupil
                right = [
                    truth is not None
                    and np.hypot(p.x_px - truth.x, p.y_px - truth.y) <= labelled.tolerance_px
                    for p in (pupil, alone)
                ]
                rescued += right[0] and not right[1]
    return f"Of {frames} frames the GMM decides {decided} and rescues {rescued}."
