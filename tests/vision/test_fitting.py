"""The parts of refitting and checking that need no PyTorch."""

import json

import cv2
import numpy as np
import pytest

from edge import Tracker
from tests.vision.drawing import distance, draw_eye
from tools.evaluation.labels import read_set
from tools.fitting import checks, real
from tools.fitting.camera import photograph
from tools.fitting.painter import paint_eye
from tools.fitting.scene import Dice


@pytest.fixture
def labelled(tmp_path):
    rows = ["file,x,y,a,b,angle"]
    for index, (x, y) in enumerate([(60, 50), (100, 70), (75, 64)]):
        cv2.imwrite(str(tmp_path / f"{index}.png"), draw_eye(x, y, 14, (160, 120)))
        rows.append(f"{index}.png,{x},{y},14,14,0")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    (tmp_path / "set.json").write_text(json.dumps({"tolerance_px": 1}))
    return read_set(tmp_path)


def median_error_radii(scenes):
    """Of the pupils found: many scenes are too hard on purpose."""
    errors = [
        distance(pupil, *scene.centre) / scene.radius
        for scene in scenes
        if (pupil := Tracker().update(scene.frame)).found
    ]
    assert len(errors) >= 20
    return np.median(errors)


def test_painted_eyes_have_their_pupil_where_they_say():
    dice = Dice(1000)
    assert median_error_radii(photograph(paint_eye(dice), dice) for _ in range(60)) < 0.06


def test_varied_copies_of_real_scenes_keep_their_truth(labelled):
    scenes = real.labelled_scenes(labelled, Tracker())
    assert median_error_radii(real.varied(scenes, 40, Dice(0))) < 0.06


def test_labels_move_with_the_altered_copies(labelled):
    rows = checks.on_altered_copies([labelled])
    assert {title: score.error_percent for title, (score,) in rows.items()} == dict.fromkeys(
        [*checks.MOVES, *checks.RETOUCHES], 0
    )
