import csv

import pytest

import pupilwire
from tests.commands.shell import pupiledge
from tests.firmware.ptys import PATIENCE_S, NullModem
from tools.commands.track import track
from tools.recording.reader import read_recording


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
