import cv2
import numpy as np
import pytest

from edge.pupil import NO_PUPIL
from hw.errors import InputError
from tools.evaluation.labels import HEADER, read_set
from tools.evaluation.scoring import score_set

CLEAN = HEADER + "0.png,s,0,1,10.5,20.25,5,4,30\n1.png,s,1,0,,,,,\n2.png,,,1,7,8,6,5,0\n"


@pytest.fixture
def folder_with(tmp_path):
    for number in range(3):
        cv2.imwrite(str(tmp_path / f"{number}.png"), np.full((32, 32), number, np.uint8))
    (tmp_path / "set.json").write_text('{"tolerance_px": 2}')

    def write(text):
        (tmp_path / "labels.csv").write_bytes(text.encode())
        return tmp_path

    return write


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "My labels\n\n" + CLEAN + ",,,,,,,,\n",
        CLEAN.replace(",", ";").replace(".5", ",5").replace(".25", ",25"),
        CLEAN.replace(",", " , ").replace("file", "File"),
        HEADER + "\n".join(CLEAN.splitlines()[:0:-1]),
    ],
)
def test_labels_as_people_save_them_read_the_same(folder_with, text):
    expected = read_set(folder_with(CLEAN))
    assert expected.entries[1].label.pupil == (10.5, 20.25, 5, 4, 30)
    assert read_set(folder_with(text)) == expected


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("10.5", "10,5", "line 2: more cells than columns"),
        ("10.5", "ten", "line 2: x must be a number"),
        ("10.5", "", "line 2: a visible pupil needs"),
        ("1.png", "9.png", "line 3: there is no file"),
        ("1.png,s,1", "0.png,s,0", "twice"),
        ("s,1,0", "s,,0", "line 3: frame must be"),
        ("file", "name", "no header"),
    ],
)
def test_a_bad_label_is_named(folder_with, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_set(folder_with(CLEAN.replace(old, new)))


class Spy(list):
    def reset(self):
        self.append("reset")

    def update(self, frame):
        self.append(round(frame.mean()))
        return NO_PUPIL


def test_the_detector_starts_afresh_for_each_still_and_sequence(folder_with):
    spy = Spy()
    score = score_set(read_set(folder_with(CLEAN)), lambda: spy)
    assert spy == ["reset", 2, "reset", 0, 1]
    assert score.error_percent == pytest.approx(200 / 3)


def test_rows_pick_their_frames_from_a_video(folder_with):
    folder = folder_with(HEADER + "v.avi,v,1,0\nv.avi,v,3,0\nv.avi,v,9,0\n")
    video = cv2.VideoWriter(str(folder / "v.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (32, 32))
    for level in range(0, 200, 40):
        video.write(np.full((32, 32, 3), level, np.uint8))
    video.release()
    spy = Spy()
    with pytest.raises(InputError, match="frame 9"):
        score_set(read_set(folder), lambda: spy)
    assert spy[1:] == pytest.approx([40, 120], abs=3)
