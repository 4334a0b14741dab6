import signal
import subprocess

import pytest

import pupilwire
from edge.settings_file import SettingsFile
from tests.commands.shell import COMMAND, COMPILE_PATIENCE_S, failure, pupiledge
from tests.firmware.pictures import save_video
from tests.firmware.ptys import PATIENCE_S, NullModem


def test_a_video_gives_a_sample_for_each_frame(clip, centres):
    with NullModem() as cable, pupilwire.connect(cable.host_port) as device:
        result = pupiledge("run", "--camera", clip, "--port", cable.device_port)
        assert result.returncode == 0, result.stderr
        samples = [next(device.samples(PATIENCE_S)) for _ in centres]
    assert [sample.sequence for sample in samples] == list(range(len(centres)))
    for sample, centre in zip(samples, centres, strict=True):
        assert (sample.x_px, sample.y_px) == pytest.approx(centre, abs=1)


def test_a_missing_port_is_one_line(clip):
    assert "cannot open port /no/port" in failure("run", "--camera", clip, "--port", "/no/port")


def test_settings_saved_over_the_socket_outlast_sigterm(tmp_path, short_path, eyes):
    slow_clip = save_video(tmp_path / "slow.avi", eyes * 10, fps=2)
    config, socket = tmp_path / "device.toml", short_path / "s"
    config.write_text(f"[link]\nsocket = '{socket}'\n")
    with NullModem() as cable, pupilwire.connect(cable.host_port) as robot:
        arguments = ["run", "--config", config, "--camera", slow_clip, "--port", cable.device_port]
        with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE) as process:
            try:
                next(robot.samples(COMPILE_PATIENCE_S))
                with pupilwire.connect(socket, timeout_s=PATIENCE_S) as tool:
                    tool.set_roi(8, 9, 140, 100)
                    tool.save_settings()
            finally:
                process.terminate()
            assert b"Traceback" not in process.communicate(timeout=PATIENCE_S)[1]
    assert process.returncode == 128 + signal.SIGTERM
    assert not socket.exists()
    saved = SettingsFile(config).settings
    assert (saved.tracker.roi.width, saved.camera.source) == (140, "picamera2")
