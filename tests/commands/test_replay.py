import csv

import pytest

import pupilwire
from edge import Tracker
from edge.pipeline import Pipeline
from edge.settings import Roi, Settings, TrackerSettings
from hw.camera import CameraMode, Frame
from pupilwire import State
from tests.commands.shell import pupiledge
from tests.firmware.ptys import PATIENCE_S, NullModem
from tools.commands.track import track
from tools.recording.reader import read_recording
from tools.recording.writer import Recorder
from tools.sample_csv import TRACK_HEADER, track_row


def test_track_and_run_repeat_a_recording_with_its_own_roi(tmp_path, clip):
    config, recording = tmp_path / "roi.toml", tmp_path / "eye.mcap"
    config.write_text("tracker.roi = {x = 21, y = 11, width = 120, height = 100}")
    result = pupiledge("record", recording, "--camera", clip, "--config", config, "--roi-only")
    assert result.returncode == 0, result.stderr
    recorded = [each.sample.x_px for each in read_recording(recording)]

    track(recording, csv=tmp_path / "out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert [row["x_px"] for row in rows] == [f"{x_px:.3f}" for x_px in recorded]

    with NullModem() as cable, pupilwire.connect(cable.host_port) as device:
        assert pupiledge("run", "--camera", recording, "--port", cable.device_port).returncode == 0
        replayed = [next(device.samples(PATIENCE_S)).x_px for _ in recorded]
    assert replayed == pytest.approx(recorded, abs=1 / 64)


@pytest.mark.parametrize("roi_only", [False, True])
def test_a_replay_repeats_changes_of_roi_and_a_camera_fault(tmp_path, eyes, roi_only):
    path, pipeline, samples = tmp_path / "eye.mcap", Pipeline(Tracker()), []
    recorder = Recorder(path.open("xb"), CameraMode(160, 120, 50), roi_only=roi_only)
    rois = {0: Roi(0, 0, 40, 40), 4: Roi(31, 11, 100, 100), 15: None}
    for number, image in enumerate(eyes):
        pipeline.set_roi(rois.get(number, pipeline.roi))
        if number == 10:
            pipeline.reset()
            pipeline.without_pupil(State.FAULT, number * 20_000)
        frame = Frame(image, number * 20_000)
        samples.append(pipeline.measure(frame))
        recorder.add(frame, samples[-1], Settings(tracker=TrackerSettings(roi=pipeline.roi)))
    recorder.close()

    track(path, csv=tmp_path / "out.csv")
    assert [sample.found for sample in samples] == [False] * 4 + [True] * 16
    rows = [track_row(number, sample, path.name) for number, sample in enumerate(samples)]
    assert (tmp_path / "out.csv").read_text() == TRACK_HEADER + "".join(rows)
