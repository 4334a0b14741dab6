"""The node: reads the device, and publishes each fresh sample at its time of capture."""

import signal
import sys
import time
from contextlib import suppress
from typing import NoReturn

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.duration import Duration
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Header

import pupilwire
from pupiledge_ros.eye_topics import EyeTopics
from pupiledge_ros.health import Fate, Health
from pupiledge_ros.parameters import EYES, ParameterError, Parameters, declare_parameters
from pupilwire import Device, Sample

_SPIN_INTERVAL_S = 0.05
"""Spinning costs more than a sample does, and serves only the timer and parameter queries."""
_DIAGNOSTICS_INTERVAL_S = 1.0


class Bridge:
    def __init__(self, node: Node, device: Device, parameters: Parameters) -> None:
        self._node = node
        self._device = device
        self._parameters = parameters
        self._eyes: dict[int, EyeTopics] = {}
        self._health = Health(device, node.get_fully_qualified_name(), parameters.port)
        self._said = ""
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 1)
        node.create_timer(_DIAGNOSTICS_INTERVAL_S, self._report)

    def run(self) -> NoReturn:
        # It goes on in the background, while the diagnostics say so.
        with suppress(pupilwire.Timeout):
            self._device.sync_clock(timeout_s=0)
        while True:
            spin_s = time.monotonic() + _SPIN_INTERVAL_S
            with suppress(pupilwire.Timeout):
                for sample in self._device.samples(_SPIN_INTERVAL_S):
                    if sample.eye in EYES:
                        self._health.count(sample, self._publish(sample))
                    if time.monotonic() >= spin_s:
                        break
            rclpy.spin_once(self._node, timeout_sec=0)

    def _publish(self, sample: Sample) -> Fate:
        topics = self._topics_of(sample.eye)
        captured_s = self._device.host_time(sample)
        if captured_s is None:
            return Fate.UNSYNCHRONISED
        # By age, so that stamps follow the ROS clock when it is stepped.
        now, age_s = self._node.get_clock().now(), time.monotonic() - captured_s
        if age_s > self._parameters.max_age_s:
            return Fate.STALE
        age = Duration(seconds=age_s)
        if age.nanoseconds > now.nanoseconds:  # Simulated time has not begun.
            return Fate.UNSYNCHRONISED
        topics.publish(sample, now - age)
        return Fate.PUBLISHED

    def _topics_of(self, eye: int) -> EyeTopics:
        if eye not in self._eyes:
            frame_id, position_m = self._parameters.frame_id, self._parameters.positions_m[eye]
            self._eyes[eye] = EyeTopics(self._node, eye, frame_id, position_m)
        return self._eyes[eye]

    def _report(self) -> None:
        status = self._health.report()
        header = Header(stamp=self._node.get_clock().now().to_msg())
        self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))
        if status.message != self._said:
            self._said = status.message
            self._node.get_logger().info(status.message)


def main() -> None:
    # rclpy's own handlers would shut the context down in the middle of a publish.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = Node("pupiledge")
        parameters = declare_parameters(node)
        with pupilwire.connect(parameters.port, parameters.baud) as device:
            Bridge(node, device, parameters).run()
    except KeyboardInterrupt:
        pass
    except (ParameterError, ParameterException, pupilwire.WireError) as error:
        sys.exit(f"pupiledge_ros: {error}")
    finally:
        rclpy.shutdown()
