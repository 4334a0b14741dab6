"""The viewer's server, before the real frame loop with a double for its camera and tracker."""

import base64
import json
import re
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import pytest

import pupilwire
from edge.settings import Roi
from tests.commands.shell import failure
from tests.firmware.live import live_device
from tests.firmware.ptys import PATIENCE_S, Pty, wait_until
from tests.firmware.rig import HEIGHT, LED_CAP, SPOT, WIDTH
from tests.viewer.running import Viewer
from tools.viewer.server import STATIC
from tools.viewer.throttle import LOW_RATE_HZ


@pytest.fixture(scope="module")
def rig():
    with tempfile.TemporaryDirectory() as folder, live_device(Path(folder), fps=100) as rig:
        yield rig


@pytest.fixture(scope="module")
def viewer(rig):
    with Viewer(rig.socket) as viewer:
        viewer.config()
        yield viewer
        assert viewer.stop() == 128 + signal.SIGTERM
        assert viewer.lines == [viewer.address]


def pixels(picture):
    jpeg = np.frombuffer(base64.b64decode(picture["jpeg"]), np.uint8)
    return cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE).astype(int)


def test_the_local_socket_gives_whole_frames_with_their_own_fit(rig, viewer):
    picture = viewer.await_part("/live", "picture")
    assert np.abs(pixels(picture) - rig.camera.image).mean() < 3, "only JPEG's loss"
    assert (picture["sample"]["x_px"], picture["sample"]["y_px"]) == SPOT
    diagnostics = viewer.await_part("/live", "diagnostics")
    assert (diagnostics["centres"], diagnostics["threshold"]) == ([5, 50, 90], 27.5)
    status = viewer.await_part("/overview", "status")
    assert (status["width"], status["height"], status["faults"]) == (WIDTH, HEIGHT, [])


def test_a_page_is_sent_each_sample_once(viewer):
    first = wait_until(lambda: (live := viewer.report("/live"))["trace"] and live)
    later = viewer.await_part(f"/live?sample={first['sample_number']}", "trace")
    assert not {row[0] for row in first["trace"]} & {row[0] for row in later}
    assert later[0][1:5] == [None, None, *SPOT], "no gaze before calibration"


def test_a_silent_camera_leaves_no_old_picture_or_pupil(rig, viewer):
    viewer.await_part("/live", "picture")
    rig.camera.silent = True
    try:
        live = wait_until(lambda: not (live := viewer.report("/live"))["picture"] and live)
        assert live["sample"] is None or live["sample"]["x_px"] is None
        wait_until(lambda: "camera stalled" in viewer.await_part("/overview", "status")["faults"])
        wait_until(
            lambda: viewer.await_part("/overview", "hints")["exposure"]["level"] == "unknown"
        )
        wait_until(lambda: "no frames" in viewer.await_part("/overview", "link")["text"])
    finally:
        rig.camera.silent = False
    assert viewer.await_part("/live", "picture")


def test_controls_reach_the_device_and_are_saved(rig, viewer):
    assert viewer.command("SetRoi", x=60, y=30, width=80, height=70) is None
    assert viewer.command("SetExposure", exposure_us=1234, gain=2.5) is None
    assert viewer.command("SetLed", level=0.2) is None
    assert viewer.command("SaveSettings") is None
    saved = rig.saved[-1]
    assert saved.tracker.roi == Roi(60, 30, 80, 70)
    assert (saved.camera.exposure_us, saved.camera.gain, saved.led.level) == (1234, 2.5, 0.2)
    assert viewer.config()["roi_width"] == 80
    assert viewer.command("ClearRoi") is None
    assert viewer.config()["roi_width"] == WIDTH


SCREEN = {"targets": 9, "width_mm": 530, "height_mm": 300, "distance_mm": 500}


@pytest.mark.parametrize(
    ("do", "fields", "cause"),
    [
        ("SetLed", {"level": LED_CAP + 0.1}, "OVER_LED_CAP"),
        ("SetLed", {"level": "1"}, "Expected `float`, got `str` - at `$.level`"),
        ("SetRoi", {"x": 0, "y": 0, "width": 5, "height": 5}, "at least 32 px"),
        ("SelectEye", {"eye": 1}, "NO_SUCH_EYE"),
        ("SaveCalibration", {"name": "../x"}, "BAD_NAME"),
        ("SaveCalibration", {"name": "x" * 17}, "name"),
        ("Calibrate", SCREEN | {"targets": 7}, "one of 5, 9"),
        ("Calibrate", SCREEN | {"distance_mm": 5000}, "sit closer"),
        ("TargetShown", {}, "no calibration is under way"),
        ("Steer", {"cue": {"do": "blink"}}, "only a simulator that this viewer started"),
        ("Dance", {}, "Invalid value 'Dance'"),
    ],
)
def test_a_bad_command_is_refused_with_its_cause(viewer, do, fields, cause):
    assert cause in viewer.command(do, **fields)


def test_a_malformed_request_is_refused(viewer):
    assert viewer.request("POST", "/command", b"\xff{").status == 400
    assert viewer.request("POST", "/command", b" " * 5000).status == 413
    assert viewer.request("GET", "/live?sample=x").status == 400
    for path in ("/server.py", "/../server.py", "/..%2fserver.py"):
        assert viewer.request("GET", path).status == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "eye.example"},
        {"Host": "localhost.example:8730"},
        {"Host": "eye.example", "Origin": "http://eye.example"},
        {"Host": ""},
        {"Origin": "http://eye.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_gets_nothing_and_changes_nothing(viewer, headers):
    for path in ("/", "/live", "/overview"):
        assert viewer.request("GET", path, **headers).status == 403
    command = json.dumps({"do": "SetLed", "level": 0.0123})
    assert viewer.request("POST", "/command", command, **headers).status == 403
    assert viewer.config()["led_level"] != 0.0123


def test_a_form_cannot_send_a_command(viewer):
    plain = {"Content-Type": "text/plain"}
    assert viewer.request("POST", "/command", '{"do": "ClearRoi"}', **plain).status == 415


@pytest.mark.parametrize("host", ["localhost:9999", "127.0.0.1:9999", "[::1]:9999"])
def test_a_tunnel_may_use_another_port(viewer, host):
    response = viewer.request("GET", "/", Host=host, Origin=f"http://{host}")
    assert response.status == 200
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
    assert response.headers["Cache-Control"] == "no-store"


def test_it_listens_on_one_loopback_address(viewer):
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    listening = [row[1] for row in sockets if row[3] == "0A"]
    ours = [address for address in listening if address.endswith(f":{viewer.http_port:04X}")]
    assert ours == [f"0100007F:{viewer.http_port:04X}"]


def test_every_file_is_served_and_none_builds_markup_or_names_another_host(viewer):
    for file in STATIC.iterdir():
        text = viewer.request("GET", f"/{file.name}").body.decode()
        assert text == file.read_text()
        assert not re.search(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write", text)
        assert set(re.findall(r"https?://[^\"]*", text)) <= {"http://www.w3.org/2000/svg"}


def test_a_serial_port_gives_a_preview_and_keeps_its_own_rate(rig):
    with Viewer(rig.port) as viewer:
        picture = viewer.await_part("/live", "picture")
        assert (picture["step"], picture["is_preview"]) == (2, True)
        assert np.abs(pixels(picture) - rig.camera.image[::2, ::2]).mean() < 4
        assert viewer.await_part("/live", "diagnostics")["threshold"] == 27.5
        assert "local socket" in viewer.await_part("/overview", "hints")["focus"]["advice"]

        assert viewer.command("FavourPicture", wanted=True) is None
        assert viewer.command("SaveSettings") is None
        assert (rig.saved[-1].link.rate_hz, viewer.config()["rate_hz"]) == (0, LOW_RATE_HZ)
    with pupilwire.connect(rig.port, timeout_s=PATIENCE_S) as device:
        assert device.config().rate_hz == 0


def test_a_silent_port_is_explained():
    port = Pty()
    try:
        with Viewer(port.path) as viewer:
            assert "Silence" in viewer.await_part("/overview", "link")["text"]
            assert viewer.report("/overview")["device"] is None
    finally:
        port.close()


def test_a_mistake_is_one_line():
    quiet = "view", "--no-browser", "--http-port=0"
    assert "cannot open port /no/port" in failure(*quiet, "/no/port")
    assert "is for the simulator" in failure(*quiet, "/no/port", "--scenario=slip")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        line = failure("view", "--no-browser", f"--http-port={taken.getsockname()[1]}")
    assert "already in use; choose another with --http-port" in line


def test_without_its_extra_it_says_how_to_get_it():
    code = "import sys, tools.cli; sys.modules['aiohttp'] = None; tools.cli.main()"
    result = subprocess.run([sys.executable, "-c", code, "view"], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.endswith("pip install '.[view]'\n")
