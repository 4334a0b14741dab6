"""The node's parameters, which are read once."""

from math import isfinite
from typing import Any, NamedTuple

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from pupilwire import DEFAULT_BAUD

EYES = (0, 1)


class ParameterError(ValueError):
    """Its message names the parameter and what it must be."""


class Parameters(NamedTuple):
    port: str
    baud: int
    frame_id: str
    max_age_s: float
    positions_m: list[list[float]]


def declare_parameters(node: Node) -> Parameters:
    def declare(name: str, default: object, description: str) -> Any:
        descriptor = ParameterDescriptor(description=description, read_only=True)
        return node.declare_parameter(name, default, descriptor).value

    chosen = Parameters(
        declare("port", "", "A serial port, a pyserial URL or the device's local socket"),
        declare("baud", DEFAULT_BAUD, "The device's baud rate"),
        declare("frame_id", "head", "Fixed to the headset: x forward, y left, z up"),
        declare("max_age_s", 0.1, "A sample captured longer ago is dropped"),
        [declare(f"eye{eye}.position_m", [0.0] * 3, "The eye's place in frame_id") for eye in EYES],
    )
    if not chosen.port:
        raise ParameterError("name the device's port: --ros-args -p port:=/dev/ttyUSB0")
    if chosen.baud <= 0:
        raise ParameterError(f"baud must be above 0, not {chosen.baud}")
    if not chosen.max_age_s > 0:
        raise ParameterError(f"max_age_s must be above 0, not {chosen.max_age_s}")
    for eye, position in enumerate(chosen.positions_m):
        if len(position) != 3 or not all(map(isfinite, position)):
            raise ParameterError(f"eye{eye}.position_m must be three numbers: x, y and z")
    return chosen
