import csv
import io
import json
import os
import random
import select
import subprocess
from contextlib import closing

import cv2
import numpy as np
import pytest

from pupilwire import Counters, Sample, State, Status, encode
from pupilwire.session import Session
from tests.commands.shell import COMMAND, failure, pupiledge
from tests.firmware.live import live_device
from tests.firmware.ptys import Pty, wait_until
from tests.firmware.rig import SPOT, Rig, only
from tools.diagnosis import Traffic, diagnose


def verdict(data):
    session = Session()
    messages = session.receive(bytes(data), 0)
    samples, statuses = only(Sample, messages), only(Status, messages)
    counts = Counters(
        len(data), len(messages), len(samples), session.rejected, session.text_lines_received, 0, 0
    )
    pupils = sum(sample.found for sample in samples)
    traffic = Traffic(counts, pupils, (samples or [None])[-1], (statuses or [None])[-1])
    return diagnose(traffic, connected=True, baud=115200).text


def output(change=lambda rig: None, **settings):
    rig = Rig(**settings)
    change(rig)
    rig.run(2.1)
    return rig.raw


def misread(data, ratio):
    """What a UART receives when it runs at `ratio` times the sender's baud rate."""
    bits = [bit for byte in data for bit in (0, *(byte >> n & 1 for n in range(8)), 1)]
    received, at = bytearray(), 0
    while at + 10 / ratio < len(bits):
        if bits[at]:
            at += 1
        else:
            received.append(sum(bits[int(at + (n + 1.5) / ratio)] << n for n in range(8)))
            at = int(at + 9.5 / ratio) + 1
    return received


def test_the_diagnosis_tells_each_cause_from_the_others():
    healthy = output()
    rng = random.Random(1)
    assert verdict(healthy[17:]) == "Tracking."
    assert verdict(b"").startswith("Silence")
    assert "wrong baud rate" in verdict(misread(healthy, 0.5))
    assert "wrong baud rate" in verdict(misread(healthy, 2))
    assert "Noisy" in verdict(bytes(byte ^ (rng.random() < 0.005) for byte in healthy))
    assert "sees no eye" in verdict(output(lambda rig: rig.camera.image.fill(9)))
    assert "camera gives no frames" in verdict(output(lambda r: setattr(r.camera, "silent", True)))
    assert "stream is stopped" in verdict(output(stream=False))
    assert "text mode" in verdict(output(format="text"))
    assert "cannot carry" in verdict(output(baud=57600))


@pytest.fixture
def rig(short_path):
    with live_device(short_path) as rig:
        yield rig


def test_monitor_shows_and_saves_samples(rig, tmp_path):
    result = pupiledge("monitor", rig.port, "--seconds", 1, "--csv", tmp_path / "out.csv")
    assert result.returncode == 0
    assert "tracking, x 100.00, y 70.00" in result.stdout
    with (tmp_path / "out.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert {(float(row["x_px"]), float(row["y_px"]), row["yaw_deg"]) for row in rows} == {
        (*SPOT, "")
    }


def test_monitor_passes_each_row_down_a_pipe_as_it_comes(monkeypatch):
    def row_came():
        os.write(pty.master, encode(Sample(7, 0, State.LOST)))
        return select.select([monitor.stdout], [], [], 0.2)[0] and monitor.stdout.read(1 << 16)

    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with closing(Pty()) as pty:
        command = [*COMMAND, "monitor", pty.path, "--csv", "-"]
        with subprocess.Popen(command, bufsize=0, stdout=subprocess.PIPE) as monitor:
            try:
                assert len(wait_until(row_came)) < io.DEFAULT_BUFFER_SIZE // 2
            finally:
                monitor.terminate()


def test_monitor_fails_on_silence():
    with closing(Pty()) as pty:
        result = pupiledge("monitor", pty.path, "--seconds", 0.1)
    assert (result.returncode, result.stdout[:7]) == (1, "Silence")


def test_send(rig, tmp_path):
    patient = ("send", "--timeout", 20)
    reply = json.loads(pupiledge(*patient, rig.port, "roi", 8, 9, 40, 50, "--json").stdout)
    assert (reply["roi_x"], reply["roi_height"]) == (8, 50)
    assert "protocol_version = 1\n" in pupiledge(*patient, rig.socket, "info").stdout
    assert "OVER_LED_CAP" in failure(*patient, rig.port, "led", 0.9)
    assert "rate_hz cannot be 70000" in failure(*patient, rig.port, "rate", 70000)
    pupiledge(*patient, rig.socket, "preview", tmp_path / "eye.png", 40)
    picture = cv2.imread(str(tmp_path / "eye.png"), cv2.IMREAD_GRAYSCALE)
    np.testing.assert_array_equal(picture, rig.camera.image[::4, ::4])
