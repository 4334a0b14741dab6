import threading
from contextlib import closing

import cv2
import numpy as np
import pytest

from hw.camera import EndOfFrames
from hw.clock import VirtualClock
from hw.errors import InputError
from hw.file_camera import FileCamera
from hw.footage import open_footage, read_image
from hw.read_ahead import BATCH
from tests.firmware.pictures import save_image, save_video

RAMP = np.tile(np.arange(256, dtype=np.uint8), (40, 1))
DEEP = RAMP.astype(np.uint16)


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("œil 目 %d.png", RAMP),
        ("colour.BMP", cv2.cvtColor(RAMP, cv2.COLOR_GRAY2BGR)),
        ("alpha.png", cv2.cvtColor(RAMP, cv2.COLOR_GRAY2BGRA)),
        ("16.png", DEEP * 257),
        ("16 colour.tiff", cv2.cvtColor(DEEP * 257, cv2.COLOR_GRAY2BGR)),
        ("12.tif", DEEP * 16),
        ("10.pgm", DEEP * 4),
        ("8 in 16.png", DEEP),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_kind_of_image_gives_the_same_grey(tmp_path, name, image):
    np.testing.assert_array_equal(read_image(save_image(tmp_path / name, image)), RAMP)


def test_a_folder_is_read_in_natural_order(tmp_path):
    names = ["f1.png", "F2.PNG", "f9.jpg", "f10.png", "f100.png"]
    for name in names:
        save_image(tmp_path / name, RAMP)
    (tmp_path / "._f1.png").write_bytes(b"junk")
    (tmp_path / "labels.csv").write_text("x")
    footage = open_footage(tmp_path, 50)
    assert [(path.name, frame.capture_time_us) for path, frame in footage.frames] == [
        (name, index * 20_000) for index, name in enumerate(names)
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.mp4", None, "No such file"),
        ("empty.png", b"", "not an image"),
        ("empty.mp4", b"", "not a video"),
        ("junk.jpg", b"junk" * 99, "not an image"),
        ("notes.txt", b"some words\n" * 999, "not a video"),
        ("float.tif", cv2.imencode(".tif", RAMP.astype("f"))[1].tobytes(), "float32"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        list(open_footage(tmp_path / name, 30).frames)


def test_an_empty_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="no images in"):
        open_footage(tmp_path, 30)


def test_a_video_cut_short_gives_a_warning(tmp_path, caplog):
    path = save_video(tmp_path / "cut.avi", [RAMP] * 40, fps=50)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert 0 < len(list(open_footage(path, 30).frames)) < 40
    assert "of its 40 frames" in caplog.text


def test_a_video_plays_at_its_own_rate_and_slips_when_held_up(tmp_path):
    clock = VirtualClock(1000)
    camera = FileCamera(open_footage(save_video(tmp_path / "目.avi", [RAMP] * 4, 50), 30), clock)
    assert (camera.mode.width, camera.mode.height, camera.mode.fps) == (256, 40, 50)
    assert camera.capture(0).capture_time_us == 1000
    assert camera.capture(5000) is None
    assert camera.capture(10**6).capture_time_us == clock.now_us() == 21_000
    clock.sleep_us(500_000)
    assert [camera.capture(10**6).capture_time_us for _ in range(2)] == [521_000, 541_000]
    with pytest.raises(EndOfFrames):
        camera.capture(10**6)


def test_a_camera_cannot_change_size(tmp_path):
    save_image(tmp_path / "1.png", RAMP)
    save_image(tmp_path / "2.png", RAMP[:, :50])
    camera = FileCamera(open_footage(tmp_path, 30), VirtualClock())
    camera.capture(0)
    with pytest.raises(InputError, match=r"2\.png is 50x40"):
        camera.capture(0)


def test_reading_ahead_changes_no_frame_and_leaves_no_thread(tmp_path):
    images = [np.roll(RAMP, shift) for shift in range(2 * BATCH + 5)]
    video = save_video(tmp_path / "eye.avi", images, 50)
    frames = [frame for _, frame in open_footage(video, 30, unpaced=True).frames]
    np.testing.assert_array_equal([frame.image for frame in frames], images)
    assert [frame.capture_time_us for frame in frames] == [20_000 * n for n in range(len(images))]

    threads = set(threading.enumerate())
    with closing(open_footage(video, 30, unpaced=True).frames) as abandoned:
        next(abandoned)
        assert set(threading.enumerate()) - threads
    assert not set(threading.enumerate()) - threads
