"""A rendered eye, through the firmware and a calibration, out of both bridges."""

from math import degrees, dist

import pytest

from tests.bridges.running import ROS_NODE, Process, RosListener, osc_bridge, ros_arguments
from tests.commands.shell import COMMAND, COMPILE_PATIENCE_S, pupiledge
from tools.simulator.steering import steer

# OSC is here too, to share a calibration, which would slow `make test`.
pytestmark = pytest.mark.ros2

TOLERANCE_DEG = 1.0
"""Several times the calibration's error, and far less than any mistake of sign or unit."""


def test_both_bridges_follow_a_calibrated_eye():
    with Process(*COMMAND, "sim", "--scenario=fixation") as simulator:
        port = simulator.says("/dev/pts/", COMPILE_PATIENCE_S)
        calibration = pupiledge("calibrate", port)
        assert calibration.returncode == 0, calibration.stderr
        steer(port, do="look", yaw_deg=12, pitch_deg=8, for_s=1000)

        with osc_bridge(port) as (_, receiver):
            receiver.until(is_up_and_right_for_vrchat)
            steer(port, do="blink", for_s=2)
            receiver.until_exactly("EyesClosedAmount", [1.0])

        arguments = ros_arguments(port=port, max_age_s=20.0)
        with RosListener() as listener, Process(*ROS_NODE, *arguments):
            listener.next("/eye0/gaze", is_up_and_right_for_ros)
            steer(port, do="blink", for_s=2)
            assert listener.next("/eye0/blink")["frame_id"] == "head"


def is_up_and_right_for_vrchat(name, values):
    return name == "CenterPitchYaw" and dist(values, (-8, 12)) < TOLERANCE_DEG


def is_up_and_right_for_ros(gaze):
    return degrees(dist(gaze["vector"].values(), (0.9686, -0.2059, 0.1392))) < TOLERANCE_DEG
