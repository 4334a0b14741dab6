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


def share_found_at_their_truth(scenes):
    hits = [
        (pupil := Tracker().update(scene.frame)).found
        and distance(pupil, *scene.centre) < 0.15 * scene.radius
        for scene in scenes
        if scene.shown > 0.9
    ]
    assert len(hits) >= 15
    return np.mean(hits)


def test_painted_eyes_have_their_pupil_where_they_say():
    dice = Dice(1000)
    assert (
        share_found_at_their_truth(photograph(paint_eye(dice, False), dice) for _ in range(60))
        > 0.8
    )


def test_varied_copies_of_real_scenes_keep_their_truth(labelled):
    scenes = real.labelled_scenes(labelled, Tracker())
    assert share_found_at_their_truth(real.varied(scenes, 40, Dice(0))) > 0.8


def test_labels_move_with_the_altered_copies(labelled):
    rows = checks.on_altered_copies([labelled])
    assert {title: score.error_percent for title, (score,) in rows.items()} == dict.fromkeys(
        [*checks.MOVES, *checks.RETOUCHES], 0
    )
