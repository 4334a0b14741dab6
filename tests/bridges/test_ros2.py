"""The node that colcon built, between a scripted device and a real subscriber."""

import subprocess
from math import radians

import pytest
from msgspec.structs import replace

from pupilwire import CalibrationState, Event, Fault
from tests.bridges.running import ROS_NODE, Process, RosListener, ros_arguments
from tests.bridges.scripted import (
    CLOSED_EYE,
    DEAD_CAMERA,
    LOST_EYE,
    UNCALIBRATED_EYE,
    ScriptedDevice,
    late,
    looking,
)
from tests.firmware.ptys import PATIENCE_S

pytestmark = pytest.mark.ros2

MAX_AGE_S = 20.0
"""Long, so that a busy machine makes nothing stale."""
LEFT_EYE_M = [0.0, 0.03, 0.01]
OK, WARNING, ERROR = [0], [1], [2]


@pytest.fixture(scope="module")
def running():
    with ScriptedDevice() as device, RosListener() as listener:
        arguments = ros_arguments(
            port=device.port,
            frame_id="headset",
            max_age_s=MAX_AGE_S,
            **{"eye1.position_m": LEFT_EYE_M},
        )
        with Process(*ROS_NODE, *arguments) as node:
            yield device, listener
            assert node.stop() == 0, node.lines
            assert not any("Traceback" in line for line in node.lines)


@pytest.fixture
def device(running):
    """Each test starts with two eyes that are seen, but give no gaze."""
    device, listener = running
    device.calibration, device.faults = CalibrationState.CALIBRATED, Fault(0)
    marker = float(device.frames)
    device.eyes = (looking(None, None, x_px=marker),) * 2
    for topic in ("/eye0/pupil_px", "/eye1/pupil_px"):
        listener.next(topic, lambda each: each["point"]["x"] == marker)
    listener.diagnosis("Tracking")
    return device


@pytest.fixture
def listener(running, device):
    return running[1]


def stamp_s(message):
    stamp = message["header"]["stamp"]
    return stamp["sec"] + stamp["nanosec"] / 1e9


def values(state):
    return dict(zip(state["name"], state["position"], strict=True))


def topics(messages):
    return {message["topic"] for message in messages}


def test_up_and_right_has_the_signs_of_rep_103_on_every_topic(device, listener):
    device.eyes = (looking(20.13, 15.25, diameter_mm=4.2),)
    gaze = listener.next("/eye0/gaze")
    assert gaze["header"]["frame_id"] == "headset"
    # VRChat's published vector for these angles, in ROS's order.
    assert gaze["vector"] == pytest.approx({"x": 0.905, "y": -0.332, "z": 0.263}, abs=0.001)

    x, y, z, w = listener.next("/eye0/pose")["pose"]["orientation"].values()
    turned_x = [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)]
    assert turned_x == pytest.approx(list(gaze["vector"].values()))
    assert y * z + x * w == pytest.approx(0), "the turned y stays level"

    assert values(listener.next("/eye0/state", lambda each: "eye0_yaw" in each["name"])) == {
        "eye0_yaw": pytest.approx(-radians(20.13)),
        "eye0_pitch": pytest.approx(-radians(15.25)),
        "eye0_pupil_diameter": pytest.approx(0.0042),
        "eye0_openness": 0.8,
        "eye0_confidence": 0.8,
    }
    pupil = listener.next("/eye0/pupil_px", lambda each: each["point"]["x"] == 100.5)
    assert (pupil["point"]["y"], pupil["header"]["frame_id"]) == (70.25, "eye0_camera_optical")


def assert_stamped_at_capture(device, listener):
    device.eyes = (late(looking(5, 0), 10),)
    gaze = listener.next("/eye0/gaze")
    # Delivery can only add to the ten seconds, and the clocks' error is far below 0.1 s.
    assert 9.9 < gaze["received_s"] - stamp_s(gaze) < MAX_AGE_S + PATIENCE_S


def test_the_stamp_is_the_time_of_capture(device, listener):
    assert_stamped_at_capture(device, listener)


def test_a_stale_sample_is_counted_and_not_published(device, listener):
    device.eyes = (late(looking(9, 9), 2 * MAX_AGE_S),)
    messages = listener.until("/diagnostics", lambda each: "older" in each["status"][0]["message"])
    assert "/eye0/gaze" not in topics(messages)
    counts = {pair["key"]: pair["value"] for pair in messages[-1]["status"][0]["values"]}
    assert int(counts["stale"]) > 0


def test_there_is_no_gaze_before_calibration(device, listener):
    device.calibration, device.eyes = CalibrationState.UNCALIBRATED, (UNCALIBRATED_EYE,) * 2
    messages = listener.until(
        "/diagnostics", lambda each: "not calibrated" in each["status"][0]["message"]
    )
    assert messages[-1]["status"][0]["level"] == WARNING
    assert not any(topic.endswith(("gaze", "pose")) for topic in topics(messages))
    assert list(values(listener.next("/eye0/state"))) == ["eye0_openness", "eye0_confidence"]


@pytest.mark.parametrize(
    ("failed", "text"),
    [(DEAD_CAMERA, "camera of eye 0"), (None, "camera of eye 0"), (LOST_EYE, "No pupil in eye 0")],
)
def test_one_eye_failing_leaves_the_other(device, listener, failed, text):
    device.eyes = failed, looking(-10, -5)
    listener.diagnosis(text)
    messages = listener.until("/diagnostics") + listener.until("/eye1/pose")
    assert list(messages[-1]["pose"]["position"].values()) == LEFT_EYE_M
    assert not topics(messages) & {"/eye0/gaze", "/eye0/pose", "/eye0/pupil_px"}
    assert all(not each["name"] for each in messages if each["topic"] == "/eye0/state")
    vector = listener.next("/eye1/gaze")["vector"]
    assert vector["y"] > 0 > vector["z"]


def test_an_event_is_published_once_at_its_onset(device, listener):
    messages = []
    for event in (Event.BLINK, Event.SACCADE, Event.FIXATION, Event.BLINK):
        eye = CLOSED_EYE if event is Event.BLINK else UNCALIBRATED_EYE
        device.eyes = (replace(eye, events=event),)
        messages += listener.until(f"/eye0/{event.name.lower()}")
        for _ in range(5):
            messages += listener.until("/eye0/state")
    onsets = [each["topic"] for each in messages if "stamp" in each]
    assert onsets == ["/eye0/blink", "/eye0/saccade", "/eye0/fixation", "/eye0/blink"]


def test_diagnostics_name_faults_and_silence(device, listener):
    assert listener.diagnosis("Tracking")["status"][0]["level"] == OK
    device.faults = Fault.UNDER_VOLTAGE
    assert listener.diagnosis("UNDER_VOLTAGE")["status"][0]["level"] == WARNING
    device.eyes = ()
    assert listener.diagnosis("No samples")["status"][0]["level"] == ERROR


def test_after_a_reboot_nothing_is_published_until_the_clocks_agree(device, listener):
    device.answers = False
    try:
        device.reboot()
        listener.diagnosis("Synchronising")
        device.eyes = (looking(1, 1),)
        messages = listener.until("/diagnostics") + listener.until("/diagnostics")
        assert "/eye0/gaze" not in topics(messages)
        device.eyes = ()
        listener.diagnosis("No samples")
    finally:
        device.answers = True
    assert_stamped_at_capture(device, listener)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({}, "name the device's port"),
        ({"port": "/no/port"}, "cannot open port /no/port"),
        ({"port": "/no/port", "baud": "fast"}, "'baud'"),
        ({"port": "/no/port", "max_age_s": -1.0}, "max_age_s must be above 0"),
        ({"port": "/no/port", "eye0.position_m": [1.0]}, "must be three numbers"),
    ],
)
def test_a_mistake_is_one_line(running, parameters, cause):
    command = [*ROS_NODE, *ros_arguments(**parameters)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert line.startswith("pupiledge_ros: ") and cause in line
