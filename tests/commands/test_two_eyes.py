import csv

import numpy as np
import pytest

import pupilwire
from tests.commands.shell import pupiledge
from tests.firmware.pictures import save_video
from tests.firmware.ptys import PATIENCE_S, NullModem
from tools.commands.track import track


def assert_places(found, centres, shift_px=0):
    assert np.array(found) == pytest.approx(np.add(centres, (shift_px, 0)), abs=1)


def test_two_cameras_reach_one_port(tmp_path, clip, eyes, centres):
    config = tmp_path / "two.toml"
    backwards = save_video(tmp_path / "other.avi", eyes[::-1], fps=50)
    config.write_text(f"camera.second_source = '{backwards}'\nlink.baud = 3000000")
    with NullModem() as cable, pupilwire.connect(cable.host_port) as device:
        result = pupiledge("run", "--config", config, "--camera", clip, "--port", cable.device_port)
        assert result.returncode == 0, result.stderr
        found = [[], []]
        for sample in device.samples(PATIENCE_S):
            if sample.found:
                found[sample.eye].append((sample.x_px, sample.y_px))
            if sum(map(len, found)) == 2 * len(eyes):
                break
    assert_places(found[0], centres)
    assert_places(found[1], centres[::-1])


def test_a_recording_of_both_eyes_in_one_frame_replays_as_two(tmp_path, eyes, centres):
    config, recording = tmp_path / "both.toml", tmp_path / "both.mcap"
    config.write_text("tracker.both_eyes = 'side_by_side'")
    pairs = [np.hstack(pair) for pair in zip(eyes, eyes[::-1], strict=True)]
    clip = save_video(tmp_path / "both.avi", pairs, fps=50)
    result = pupiledge("record", recording, "--camera", clip, "--config", config)
    assert f"wrote {len(pairs)} frames" in result.stderr

    track(recording, csv=tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row["eye"] for row in rows] == ["0", "1"] * len(pairs)
    places = [(float(row["x_px"]), float(row["y_px"])) for row in rows]
    assert_places(places[::2], centres)
    assert_places(places[1::2], centres[::-1], eyes[0].shape[1])
