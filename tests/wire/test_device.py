"""The Python client, against the real loop."""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing
from itertools import cycle, islice

import pytest

import pupilwire
from pupilwire import Decoder, Reason, encode
from pupilwire import messages as m
from pupilwire.connection import QUEUED_SAMPLES
from tests.firmware.live import live_device
from tests.firmware.ptys import PATIENCE_S, Pty, wait_until
from tests.firmware.rig import SPOT
from tests.wire.examples import SAMPLE


@pytest.fixture
def rig(short_path):
    with live_device(short_path) as rig:
        yield rig


@pytest.fixture
def pty():
    with closing(Pty()) as pty:
        yield pty


def connect(port, **options):
    return pupilwire.connect(port, **({"timeout_s": 8} | options))


@pytest.mark.parametrize("way", ["port", "socket"])
def test_samples_and_every_command(rig, way):
    with connect(getattr(rig, way)) as device:
        assert {(each.x_px, each.y_px) for each in islice(device.samples(PATIENCE_S), 5)} == {SPOT}
        assert wait_until(device.latest).yaw_deg is None
        assert device.info().boot_id == rig.loop.boot_id
        assert device.preview(40) == (40, 30, 4, rig.camera.image[::4, ::4].tobytes())
        assert device.set_roi(8, 9, 40, 50).roi_height == 50
        assert device.clear_roi().roi_height == 120
        assert device.set_exposure(900, 2).gain == device.set_exposure(800).gain == 2
        assert device.set_led(0.2).led_level == 0.2
        assert device.set_rate(20).rate_hz == 20
        assert device.save_settings().exposure_us == rig.saved[0].camera.exposure_us == 800
        with pytest.raises(pupilwire.Refused, match="OVER_LED_CAP") as refused:
            device.set_led(0.3)
        assert refused.value.reason == Reason.OVER_LED_CAP
        assert not device.stop_stream().streaming
        wait_until(lambda: device.latest() is None)
        assert device.start_stream().streaming
        wait_until(device.latest)


def test_a_local_tool_cannot_stop_the_robots_stream(rig):
    with connect(rig.port) as robot, connect(rig.socket) as tool:
        tool.stop_stream()
        tool.set_rate(1)
        config = robot.config()
        assert (config.streaming, config.rate_hz) == (True, 0)


def test_host_time_is_on_the_monotonic_clock_while_the_wall_clock_jumps(rig, monkeypatch):
    days = cycle((1, 20_000, 5))
    monkeypatch.setattr(time, "time", lambda: next(days) * 86_400.0)
    monkeypatch.setattr(time, "time_ns", lambda: next(days) * 86_400 * 10**9)
    with connect(rig.socket) as device:
        assert device.host_time(wait_until(device.latest)) is None
        device.sync_clock(PATIENCE_S)
        sample = wait_until(device.latest)
        # Here both ends share a clock. Accuracy is tested in virtual time, where load is no matter.
        error_us = (device.host_time(sample) * 1e6 - sample.capture_time_us + 2**31) % 2**32 - 2**31
        assert abs(error_us) < 50_000
        assert device.host_time(sample) < time.monotonic() + 0.05


def test_silence_times_out(pty):
    with connect(pty.path, timeout_s=0.05) as device:
        assert device.latest() is None
        with pytest.raises(pupilwire.Timeout, match="no sample"):
            next(device.samples(0.01))
        with pytest.raises(pupilwire.Timeout, match="no reply"):
            device.info()
        with pytest.raises(pupilwire.Timeout, match="time replies"):
            device.sync_clock(0.05)


def test_a_lost_command_is_repeated_and_a_stray_reply_ignored(pty):
    def answer_the_second():
        decoder, commands = Decoder(), []
        wait_until(lambda: commands.extend(decoder.feed(pty.read())) or len(commands) > 1)
        stray = m.Refusal(commands[1].id ^ 1, m.GetInfo.TYPE, Reason.BUSY)
        os.write(pty.master, encode(stray) + encode(m.Info(commands[1].id, *[1] * 9)))

    threading.Thread(target=answer_the_second).start()
    with connect(pty.path, timeout_s=4) as device:
        assert device.info().eyes == 1


def test_reconnection(tmp_path, pty):
    name, first = tmp_path / "ttyUSB0", Pty()
    name.symlink_to(first.path)
    with connect(name) as device:
        name.unlink()
        first.close()
        wait_until(lambda: not device.connected)
        name.symlink_to(pty.path)
        wait_until(lambda: device.connected)
        os.write(pty.master, encode(SAMPLE))
        assert next(device.samples(PATIENCE_S)) == SAMPLE


def test_without_reconnection_the_loss_is_raised_after_the_last_sample():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"socket://127.0.0.1:{server.getsockname()[1]}"
        with connect(url, reconnect=False) as device:
            with server.accept()[0] as peer:
                peer.sendall(encode(SAMPLE) * (QUEUED_SAMPLES + 5))
            wait_until(lambda: not device.connected)
            assert device.counters.overflowed == 5
            samples = device.samples()
            assert len(list(islice(samples, QUEUED_SAMPLES))) == QUEUED_SAMPLES
            with pytest.raises(pupilwire.Disconnected):
                next(samples)


def test_closing_ends_the_samples_and_the_threads(pty):
    before = set(threading.enumerate())
    device = connect(pty.path)
    closer = threading.Timer(0.01, device.close)
    closer.start()
    assert list(device.samples()) == []
    closer.join()
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize("port", ["/no/such/port", "nonsense://x", "socket://", "/"])
def test_a_bad_port_is_named(port):
    with pytest.raises(pupilwire.Disconnected, match=f"cannot open port {port}"):
        connect(port)


def test_the_client_needs_nothing_heavy():
    heavy = {"numpy", "numba", "cv2", "edge", "hw"}
    code = f"import sys, pupilwire; print(sorted({heavy} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_inspect_gives_frames_on_the_socket_and_diagnostics_on_the_port(rig):
    with pupilwire.connect(rig.socket, timeout_s=PATIENCE_S) as device:
        seen = device.inspect(max_side=2048, timeout_s=PATIENCE_S)
        assert seen.pixels == rig.camera.image.tobytes()
    with pupilwire.connect(rig.port, timeout_s=PATIENCE_S) as device:
        seen = device.inspect(timeout_s=PATIENCE_S)
        assert (seen.sample.x_px, seen.sample.y_px, seen.pixels) == (*SPOT, b"")
