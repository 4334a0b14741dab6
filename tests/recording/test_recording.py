import errno
import io
import subprocess
import sys
import threading
import tracemalloc
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader
from msgspec.structs import replace

from edge.pipeline import Pipeline
from edge.settings import Roi, Settings, TrackerSettings
from hw.camera import CameraMode, Frame
from hw.errors import InputError
from pupilwire import Sample, State
from tools.detectors import load_detector
from tools.recording import is_recording, layout, open_recording, recorded_settings
from tools.recording.reader import read_recording
from tools.recording.writer import Recorder

MODE = CameraMode(48, 40, 100.0)
WITH_ROI = Settings(tracker=TrackerSettings(roi=Roi(5, 3, 32, 34)))


def frame(number):
    image = (np.arange(40 * 48).reshape(40, 48) * (number + 7) % 251).astype(np.uint8)
    return Frame(image, 1000 + number * 10_000, 2000, 1.5)


def add(recorder, numbers):
    for n in numbers:
        recorder.add(frame(n), Sample(n, frame(n).capture_time_us, State.LOST), WITH_ROI)


def record(path, count=3, roi_only=False):
    recorder = Recorder(path.open("wb"), MODE, roi_only=roi_only)
    add(recorder, range(count))
    recorder.close()
    return path


def assert_whole(path):
    recording = list(read_recording(path))
    for number, (stored, sample, settings, _, fps, _) in enumerate(recording):
        assert np.array_equal(stored.image, frame(number).image)
        assert replace(stored, image=None) == replace(frame(number), image=None)
        assert (sample.sequence, settings.tracker, fps) == (number, WITH_ROI.tracker, 100)
    return len(recording)


def test_everything_comes_back_and_other_mcap_readers_open_it(tmp_path):
    path = record(tmp_path / "a.mcap")
    assert is_recording(path)
    assert not is_recording(tmp_path)
    assert assert_whole(path) == 3
    assert [each.capture_time_us for _, each in open_recording(path).frames] == [0, 10_000, 20_000]
    with path.open("rb") as file:
        assert len(list(make_reader(file).iter_messages(layout.FRAMES))) == 3


def test_a_recording_of_format_1_still_opens():
    assert assert_whole(Path(__file__).with_name("format-1.mcap")) == 3


def test_a_later_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(layout, "VERSION", 99)
        path = record(tmp_path / "a.mcap")
    with pytest.raises(InputError, match="upgrade"):
        open_recording(path)


def test_the_roi_alone_keeps_its_place_in_the_frame(tmp_path):
    stored = next(read_recording(record(tmp_path / "a.mcap", roi_only=True))).frame.image
    assert np.array_equal(stored[3:37, 5:37], frame(0).image[3:37, 5:37])
    assert stored.shape == (40, 48)
    assert not np.array_equal(stored, frame(0).image)


def test_a_file_cut_anywhere_gives_its_whole_frames(tmp_path):
    data, counts = record(tmp_path / "a.mcap").read_bytes(), []
    for length in range(8, len(data), 7):
        (cut := tmp_path / "cut.mcap").write_bytes(data[:length])
        try:
            counts.append(assert_whole(cut))
        except InputError as error:
            assert "no pupiledge frames" in str(error)
            counts.append(0)
    assert counts == sorted(counts)
    assert set(counts) == {0, 1, 2, 3}


def test_a_flipped_bit_never_gives_other_pixels_or_a_crash(tmp_path):
    data, checked = record(tmp_path / "a.mcap", count=1).read_bytes(), 0
    for at in range(0, len(data), 3):
        (bad := tmp_path / "bad.mcap").write_bytes(
            data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]
        )
        with suppress(InputError):
            for recorded in read_recording(bad):
                assert np.array_equal(recorded.frame.image[:40, :48], frame(0).image)
                checked += 1
    assert checked


class Disk(io.FileIO):
    room = 1 << 30

    def __init__(self, path):
        super().__init__(path, "w")
        self.ready = threading.Event()

    def write(self, data):
        self.ready.wait()
        if self.tell() >= self.room:
            raise OSError(errno.ENOSPC, "No space left on device")
        return super().write(data[: self.room - self.tell()])


def test_a_stalled_disk_costs_counted_frames_and_no_waiting(tmp_path):
    disk = Disk(tmp_path / "a.mcap")
    recorder = Recorder(io.BufferedWriter(disk), MODE, roi_only=False, queue_bytes=4 * 40 * 48)
    add(recorder, range(10))
    disk.ready.set()
    recorder.close()
    assert (assert_whole(tmp_path / "a.mcap"), recorder.written, recorder.dropped) == (4, 4, 6)


def test_a_full_disk_keeps_what_was_written(tmp_path):
    disk = Disk(tmp_path / "a.mcap")
    disk.room = 4000
    disk.ready.set()
    recorder = Recorder(io.BufferedWriter(disk), MODE, roi_only=False)
    add(recorder, range(20))
    recorder.close()
    assert recorder.failure.errno == errno.ENOSPC
    assert 0 < assert_whole(tmp_path / "a.mcap") == recorder.written < 20


def test_memory_does_not_grow_with_the_recording(tmp_path):
    def peak(count):
        tracemalloc.start()
        recorder = Recorder((tmp_path / "a").open("wb"), MODE, roi_only=False, queue_bytes=2000)
        while recorder.written < count:
            add(recorder, [0])
        recorder.close()
        assert sum(1 for _ in read_recording(tmp_path / "a")) >= count
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    assert peak(40) + 20_000 > peak(400)


@pytest.mark.parametrize("options", [[], ["--roi-only"]])
def test_replay_gives_the_samples_that_the_device_gave(tmp_path, options):
    path, config = tmp_path / "eye.mcap", tmp_path / "settings.toml"
    config.write_text("[tracker]\nroi = {x = 60, y = 50, width = 200, height = 140}")
    command = [sys.executable, "-m", "tools", "record", path, "--camera=sim", "--seconds=1"]
    subprocess.run([*command, "--config", config, *options], check=True)
    pipeline = Pipeline(load_detector("default"), recorded_settings(path).tracker.roi)
    recording = list(read_recording(path))
    assert any(each.sample.found for each in recording)
    for each in recording:
        assert pipeline.measure(each.frame) == replace(each.sample, boot_epoch=0)
    again = subprocess.run(command, capture_output=True, text=True)
    assert "replaces nothing" in again.stderr
